// A copy is longer than its destination.
// run: --global 4 --local 4 --arg in=range:8 --arg out=zeros:4
// bug: --arg n=8
// fix: --arg n=4
kernel void stage(global const int *in, global int *out, int n) {
    local int tile[4];
    event_t copied = async_work_group_copy(tile, in, n, 0); //~ out-of-bounds
    wait_group_events(1, &copied);
    out[get_local_id(0)] = tile[get_local_id(0)];
}

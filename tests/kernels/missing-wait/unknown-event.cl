// The wait names an event that no copy returned.
// run: --global 4 --local 4 --arg in=1,2,3,4 --arg out=zeros:4
// snapshot
kernel void stage(global const int *in, global int *out) {
    local int tile[4];
    event_t copied = 0;
#ifdef FIXED
    copied = async_work_group_copy(tile, in, 4, 0);
#endif
    wait_group_events(1, &copied); //~ missing-wait
    out[get_local_id(0)] = in[get_local_id(0)];
}

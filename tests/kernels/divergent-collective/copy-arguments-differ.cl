// Each work-item names a source of its own.
// run: --global 4 --local 4 --arg in=range:8 --arg out=zeros:4
// snapshot
kernel void stage(global const int *in, global int *out) {
    local int tile[4];
#ifndef FIXED
    int start = get_global_id(0);
#else
    int start = get_group_id(0) * 4;
#endif
    event_t copied = async_work_group_copy(tile, in + start, 4, 0); //~ divergent-collective
    wait_group_events(1, &copied);
    out[get_local_id(0)] = tile[get_local_id(0)];
}

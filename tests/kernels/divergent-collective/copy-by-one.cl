// Only the first work-item starts the group's copy.
// run: --global 4 --local 4 --arg in=range:4 --arg out=zeros:4
kernel void stage(global const int *in, global int *out) {
    local int tile[4];
#ifndef FIXED
    if (get_local_id(0) == 0)
#endif
    {
        event_t copied = async_work_group_copy(tile, in, 4, 0); //~ divergent-collective
        wait_group_events(1, &copied);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = tile[get_local_id(0)];
}

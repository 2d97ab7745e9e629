// A barrier does not wait for a copy.
// run: --global 4 --local 4 --arg in=1,2,3,4 --arg out=zeros:4
// fix: --expect out=1,2,3,4
// snapshot
kernel void stage(global const int *in, global int *out) {
    local int tile[4];
    event_t copied = async_work_group_copy(tile, in, 4, 0); //~ with
#ifndef FIXED
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    wait_group_events(1, &copied);
#endif
    out[get_local_id(0)] = tile[get_local_id(0)]; //~ missing-wait
}

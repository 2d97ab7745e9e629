// The kernel ends with its copy in flight.
// run: --global 4 --local 4 --arg out=zeros:4
// fix: --expect out=0,1,2,3
// snapshot
kernel void flush(global int *out) {
    local int tile[4];
    tile[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(out, tile, 4, 0); //~ missing-wait
#ifdef FIXED
    wait_group_events(1, &copied);
#endif
}

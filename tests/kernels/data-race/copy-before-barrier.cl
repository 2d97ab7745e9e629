// A copy reads local memory that the group has only just written.
// run: --global 4 --local 4 --arg out=zeros:4
// fix: --expect out=0,1,2,3
kernel void flush(global int *out) {
    local int tile[4];
    tile[get_local_id(0)] = get_local_id(0); //~ data-race
#ifdef FIXED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    event_t copied = async_work_group_copy(out, tile, 4, 0); //~ with
    wait_group_events(1, &copied);
}

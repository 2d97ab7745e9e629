// Every group copies to the same place.
// run: --global 8 --local 4 --arg out=zeros:8
kernel void flush(global int *out) {
    local int tile[4];
    tile[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
#ifdef FIXED
    out += get_group_id(0) * 4;
#endif
    event_t copied = async_work_group_copy(out, tile, 4, 0); //~ data-race
    wait_group_events(1, &copied);
}

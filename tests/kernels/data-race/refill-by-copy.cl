// The next copy starts while others still read the tile.
// run: --global 4 --local 4 --arg in=range:8 --arg out=zeros:4
// fix: --expect out=10,8,6,4
kernel void stream(global const int *in, global int *out) {
    local int tile[4];
    for (int turn = 0; turn < 2; turn++) {
        event_t copied = async_work_group_copy(tile, in + 4 * turn, 4, 0); //~ data-race
        wait_group_events(1, &copied);
        out[get_global_id(0)] += tile[3 - get_local_id(0)]; //~ with
#ifdef FIXED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
}

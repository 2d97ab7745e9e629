// The stride of a copy carries it past the end of its destination.
// run: --global 4 --local 4 --arg out=zeros:8
// bug: --arg stride=3
// fix: --arg stride=2
kernel void spread(global int *out, int stride) {
    local int tile[4];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_strided_copy(out, tile, 4, stride, 0); //~ out-of-bounds
    wait_group_events(1, &copied);
}

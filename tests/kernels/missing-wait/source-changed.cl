// The source of a copy is refilled before the wait.
// run: --global 4 --local 4 --arg out=zeros:4
// fix: --expect out=1,1,1,1
kernel void flush(global int *out) {
    local int tile[4];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(out, tile, 4, 0);
#ifndef FIXED
    tile[get_local_id(0)] = 2; //~ missing-wait
#endif
    wait_group_events(1, &copied);
}

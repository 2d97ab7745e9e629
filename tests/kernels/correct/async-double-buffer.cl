// The next tile arrives while this one is used.
// run: --global 4 --local 4 --arg in=range:12 --arg out=zeros:4 --expect out=21,18,15,12
kernel void stream(global const int *in, global int *out) {
    local int tiles[2][4];
    int sum = 0;
    event_t copied = async_work_group_copy(tiles[0], in, 4, 0);
    for (int turn = 0; turn < 3; turn++) {
        wait_group_events(1, &copied);
        if (turn < 2)
            copied = async_work_group_copy(tiles[(turn + 1) % 2], in + 4 * turn + 4, 4, 0);
        sum += tiles[turn % 2][3 - get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_local_id(0)] = sum;
}

// Each sub-group takes its own number of turns, with its own barriers.
// run: --global 16 --local 16 --arg out=zeros:16 --expect out=1,0,3,2,5,4,7,6,8,9,10,11,12,13,14,15
kernel void swap(global int *out) {
    local int tile[16];
    int i = get_local_id(0), value = i;
    for (int turn = 0; turn <= get_sub_group_id(); turn++) {
        tile[i] = value;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        value = tile[i ^ 1];
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = value;
}

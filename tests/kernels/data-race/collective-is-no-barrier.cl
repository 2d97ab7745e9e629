// A sub-group's reduction orders no memory.
// run: --global 8 --local 8 --arg out=zeros:8
kernel void swap(global int *out) {
    local int tile[8];
    int i = get_local_id(0);
    tile[i] = i; //~ data-race
    int sum = sub_group_reduce_add(i);
#ifdef FIXED
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
#endif
    out[i] = tile[i ^ 1] + sum; //~ with
}

// A sub-group's barrier, and data from another sub-group.
// run: --global 16 --local 16 --arg out=zeros:16
kernel void swap(global int *out) {
    local int tile[16];
    int i = get_local_id(0);
    tile[i] = i; //~ data-race
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
#ifndef FIXED
    out[i] = tile[i ^ 8]; //~ with
#else
    out[i] = tile[i ^ 7];
#endif
}

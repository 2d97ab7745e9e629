// Without `local`, each work-item fills one element of a tile of its own.
// run: --global 4 --local 4 --arg data=range:4
// fix: --expect data=3,2,1,0
// says: declare it `local`
kernel void reverse(global int *data) {
#ifndef FIXED
    int tile[4];
#else
    local int tile[4];
#endif
    int i = get_local_id(0);
    tile[i] = data[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = tile[3 - i]; //~ uninitialized-read
}

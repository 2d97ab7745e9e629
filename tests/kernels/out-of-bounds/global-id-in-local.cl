// A local array is indexed by the global ID.
// run: --global 8 --local 4 --arg out=zeros:8
// says: index it by the local ID
// snapshot
kernel void stage(global int *out) {
    local int tile[4];
#ifndef FIXED
    int slot = get_global_id(0);
#else
    int slot = get_local_id(0);
#endif
    tile[slot] = 1; //~ out-of-bounds
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[0];
}

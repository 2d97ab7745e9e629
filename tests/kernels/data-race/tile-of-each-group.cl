// More elements race than the tile has, since each group has a tile.
// run: --global 16 --local 4 --arg data=range:16
// says: 15 more elements of `tile` race in the same way, over all work-groups
kernel void reverse(global int *data) {
    local int tile[4];
    tile[get_local_id(0)] = data[get_global_id(0)]; //~ with
#ifdef FIXED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    data[get_global_id(0)] = tile[3 - get_local_id(0)]; //~ data-race
}

// Both halves of the group fill the tile, with different data.
// run: --global 8 --local 8 --arg in=range:8 --arg out=zeros:8
kernel void load(global const int *in, global int *out) {
    local int tile[4];
    int i = get_local_id(0);
#ifdef FIXED
    if (i < 4)
#endif
        tile[i % 4] = in[i]; //~ data-race
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[i / 2];
}

// The next turn refills the tile while others still read it.
// run: --global 4 --local 4 --arg in=range:8 --arg out=zeros:4
// fix: --expect out=28,28,28,28
// snapshot
kernel void sum(global const int *in, global int *out) {
    local int tile[4];
    int i = get_local_id(0), sum = 0;
    for (int start = 0; start < 8; start += 4) {
        tile[i] = in[start + i]; //~ data-race
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 4; k++)
            sum += tile[k]; //~ with
#ifdef FIXED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    out[i] = sum;
}

// A column of the tile lies in one bank.
// run: --global 32 --local 32 --cost --profile nvidia --arg out=zeros:32
// snapshot
kernel void column(global float *out) {
#ifndef FIXED
    local float tile[32][32];
#else
    local float tile[32][33];
#endif
    int i = get_local_id(0);
    for (int row = 0; row < 32; row++)
        tile[row][i] = row + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[i][0]; //~ bank-conflict
}

// In bounds, ordered and wrong: the last part of a tile is dropped.
// run: --global 2 --local 2 --arg in=range:12 --arg out=zeros:2 --arg n=6 --expect out=15,51
// draws: wrong-result
// snapshot
kernel void sums(global const int *in, global int *out, int n) {
    int row = get_global_id(0), sum = 0;
#ifndef FIXED
    for (int k = 0; k < n / 4 * 4; k++)
#else
    for (int k = 0; k < n; k++)
#endif
        sum += in[row * n + k];
    out[row] = sum;
}

// `<=` where `<` is meant.
// run: --global 2 --local 2 --arg rows=range:8 --arg out=zeros:2 --arg n=4
// fix: --expect out=6,22
// says: i * n + k = 1 * 4 + 4 = 8
// snapshot
kernel void sums(global const int *rows, global int *out, int n) {
    int i = get_global_id(0), sum = 0;
#ifndef FIXED
    for (int k = 0; k <= n; k++)
#else
    for (int k = 0; k < n; k++)
#endif
        sum += rows[i * n + k]; //~ out-of-bounds
    out[i] = sum;
}

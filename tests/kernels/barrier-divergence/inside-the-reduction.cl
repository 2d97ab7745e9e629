// The barrier is under the `if`; what it fails to order is not listed apart.
// run: --global 8 --local 8 --arg in=range:8 --arg out=0
// fix: --expect out=28
kernel void reduce(global const int *in, global int *out) {
    local int sums[8];
    int i = get_local_id(0);
    sums[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 4; step > 0; step /= 2) {
        if (i < step) {
            sums[i] += sums[i + step];
#ifndef FIXED
            barrier(CLK_LOCAL_MEM_FENCE); //~ barrier-divergence
#endif
        }
#ifdef FIXED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    if (i == 0) *out = sums[0];
}

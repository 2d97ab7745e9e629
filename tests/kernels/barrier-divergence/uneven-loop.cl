// Work-items take different numbers of turns.
// run: --global 4 --local 4 --arg out=zeros:8 --arg n=6
kernel void strided(global int *out, int n) {
#ifndef FIXED
    for (int k = get_local_id(0); k < n; k += 4) {
#else
    for (int k = get_local_id(0); k < (n + 3) / 4 * 4; k += 4) {
#endif
        if (k < n) out[k] = k;
        barrier(CLK_GLOBAL_MEM_FENCE); //~ barrier-divergence
    }
}

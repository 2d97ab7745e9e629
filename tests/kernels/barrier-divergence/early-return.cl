// The spare work-items of the last group return first.
// run: --global 8 --local 4 --arg out=zeros:8 --arg n=6
// says: do not return before
// snapshot
kernel void guarded(global int *out, int n) {
    int i = get_global_id(0);
#ifndef FIXED
    if (i >= n) return; //~ with
#endif
    barrier(CLK_GLOBAL_MEM_FENCE); //~ barrier-divergence
    if (i < n) out[i] = i;
}

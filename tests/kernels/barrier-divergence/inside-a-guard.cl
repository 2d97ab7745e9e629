// The barrier is under the bounds guard.
// run: --global 8 --local 8 --arg out=zeros:8 --arg n=6
// says: only 6 of the 8 work-items
// snapshot
kernel void guarded(global int *out, int n) {
    int i = get_global_id(0);
    if (i < n) {
        out[i] = i;
#ifndef FIXED
        barrier(CLK_GLOBAL_MEM_FENCE); //~ barrier-divergence
#endif
    }
#ifdef FIXED
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
}

// Each arm has a barrier of its own.
// run: --global 4 --local 4 --arg out=zeros:4
// snapshot
kernel void arms(global int *out) {
    int i = get_local_id(0);
    if (i % 2 == 0) {
        out[i] = 1;
#ifndef FIXED
        barrier(CLK_GLOBAL_MEM_FENCE); //~ barrier-divergence
#endif
    } else {
        out[i] = 2;
#ifndef FIXED
        barrier(CLK_GLOBAL_MEM_FENCE); //~ with
#endif
    }
#ifdef FIXED
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
}

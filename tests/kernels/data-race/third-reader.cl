// The writer also reads, and so do several others before it writes.
// run: --global 8 --local 8 --arg cell=5 --arg out=zeros:8
kernel void bump(global int *cell, global int *out) {
    out[get_global_id(0)] = *cell; //~ data-race
#ifdef FIXED
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    if (get_global_id(0) == 7) *cell = 9; //~ with
}

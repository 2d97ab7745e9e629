// A ragged corner of a two-dimensional range.
// run: --global 8,4 --local 4,4 --arg out=zeros:32 --arg width=7
// snapshot
kernel void corner(global int *out, int width) {
    int x = get_global_id(0), y = get_global_id(1);
#ifndef FIXED
    if (x >= width) return;
#endif
    barrier(CLK_LOCAL_MEM_FENCE); //~ barrier-divergence
    if (x < width) out[y * width + x] = 1;
}

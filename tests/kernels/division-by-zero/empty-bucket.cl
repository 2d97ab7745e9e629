// A mean over no elements.
// run: --global 3 --local 3 --arg sums=6,0,9 --arg counts=2,0,3 --arg out=zeros:3
// fix: --expect out=3,0,3
// snapshot
kernel void mean(global const int *sums, global const int *counts, global int *out) {
    int i = get_global_id(0);
#ifdef FIXED
    if (counts[i] != 0)
#endif
        out[i] = sums[i] / counts[i]; //~ division-by-zero
}

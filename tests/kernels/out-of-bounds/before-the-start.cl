// The first element has no left neighbour.
// run: --global 4 --local 4 --arg in=1,2,3,4 --arg out=zeros:4
// says: before the start of `in`
// snapshot
kernel void shift(global const int *in, global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[i] = in[i - 1]; //~ out-of-bounds
#else
    out[i] = in[max(i - 1, 0)];
#endif
}

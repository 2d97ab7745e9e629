// The zero that a stray read gives is not a second fault.
// run: --global 4 --local 4 --arg in=1,2,3,4 --arg out=zeros:4
kernel void ratio(global const int *in, global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[i] = 12 / in[i + 1]; //~ out-of-bounds
#else
    out[i] = 12 / in[i];
#endif
}

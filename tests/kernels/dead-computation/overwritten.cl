// The loaded value is replaced before any use.
// run: --global 2 --local 2 --arg in=1,2 --arg out=zeros:2
kernel void plus_one(global const int *in, global int *out) {
    int value = in[get_global_id(0)]; //~ dead-computation
#ifndef FIXED
    value = +1;
#else
    value += 1;
#endif
    out[get_global_id(0)] = value;
}

// A vector with no component set is stored.
// run: --global 2 --local 2 --arg out=zeros:2
kernel void clear(global float4 *out) {
#ifndef FIXED
    float4 zero;
#else
    float4 zero = 0;
#endif
    out[get_global_id(0)] = zero; //~ uninitialized-read
}

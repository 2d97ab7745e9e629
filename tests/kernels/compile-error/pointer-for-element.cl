// A pointer where its element is meant.
// run: --global 2 --local 2
kernel void twice(global const float *in, global float *out) {
#ifndef FIXED
    out[get_global_id(0)] = in * 2; //~ compile-error
#else
    out[get_global_id(0)] = in[get_global_id(0)] * 2;
#endif
}

// An accumulator with no first value.
// run: --global 2 --local 2 --arg in=1,2,3,4 --arg out=zeros:2
// says: uses `sum` before it has a value
// snapshot
kernel void total(global const float *in, global float *out) {
#ifndef FIXED
    float sum; //~ with
#else
    float sum = 0;
#endif
    for (int k = 0; k < 4; k++)
        sum += in[k]; //~ uninitialized-read
    out[get_global_id(0)] = sum;
}

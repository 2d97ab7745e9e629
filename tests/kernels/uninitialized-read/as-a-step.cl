// The zero of an unset step stalls a loop, which is no second fault.
// run: --global 1 --arg out=zeros:3
kernel void fill(global int *out) {
#ifndef FIXED
    int step;
#else
    int step = 1;
#endif
    for (int k = 0; k < 3; k += step) //~ uninitialized-read
        out[k] = 1;
}

// A private array is half filled.
// run: --global 2 --local 2 --arg out=zeros:2
kernel void sums(global int *out) {
#ifndef FIXED
    int sums[4];
#else
    int sums[4] = {0};
#endif
    sums[0] = sums[1] = 1;
    out[get_global_id(0)] = sums[get_global_id(0) + 1]; //~ uninitialized-read
}

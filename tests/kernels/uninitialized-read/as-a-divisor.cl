// The zero that an unwritten divisor gives is not a second fault.
// run: --global 2 --local 2 --arg out=zeros:2
// bug: --arg counts=uninit:2
// fix: --arg counts=2,3
kernel void mean(global const int *counts, global int *out) {
    out[get_global_id(0)] = 12 / counts[get_global_id(0)]; //~ uninitialized-read
}

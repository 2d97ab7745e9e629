// A table in constant memory.
// run: --global 4 --local 4 --arg out=zeros:4
constant int weights[3] = {1, 2, 1};
kernel void weigh(global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[i] = weights[i]; //~ out-of-bounds
#else
    out[i] = weights[i % 3];
#endif
}

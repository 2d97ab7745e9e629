// `sizeof` counts bytes.
// run: --global 2 --local 2 --arg out=zeros:2
kernel void clear(global int *out) {
    int sums[4];
#ifndef FIXED
    for (int k = 0; k < sizeof(sums); k++)
#else
    for (int k = 0; k < sizeof(sums) / sizeof(int); k++)
#endif
        sums[k] = k; //~ out-of-bounds
    out[get_global_id(0)] = sums[3];
}

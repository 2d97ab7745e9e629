// A maximum kept by a test and a plain store.
// run: --global 4 --local 4 --arg in=4,3,2,1 --arg most=0
// fix: --expect most=4
kernel void largest(global const int *in, global int *most) {
#ifndef FIXED
    if (in[get_global_id(0)] > *most)
        *most = in[get_global_id(0)]; //~ data-race
#else
    atomic_max(most, in[get_global_id(0)]);
#endif
}

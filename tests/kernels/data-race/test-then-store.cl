// A maximum kept by a test and a plain store.
// run: --global 4 --local 4 --arg in=4,3,2,1 --arg most=0
// fix: --expect most=4
kernel void largest(global const int *in, global int *most) {
    int mine = in[get_global_id(0)];
#ifndef FIXED
    if (mine > *most) *most = mine; //~ data-race
#else
    atomic_max(most, mine);
#endif
}

// The update is in a macro.
// run: --global 4 --local 4 --arg out=zeros:4
// snapshot
#define ADD(cell, amount) ((cell) += (amount))
kernel void spread(global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    ADD(out[i % 2], i + 1); //~ data-race
#else
    ADD(out[i], i + 1);
#endif
}

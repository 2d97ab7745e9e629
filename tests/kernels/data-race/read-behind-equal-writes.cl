// Two groups store one value, and one of them has read the old one.
// run: --local 2 --arg cell=0 --arg out=zeros:2
// bug: --global 4
// fix: --global 2
kernel void stamp(global int *cell, global int *out) {
    if (get_global_id(0) == 0) *out = *cell; //~ data-race
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 1) *cell = 7; //~ with
}

// A barrier with no flag only waits.
// run: --global 4 --local 4 --arg out=zeros:4
kernel void swap(global int *out) {
    local int scratch[4];
    int i = get_local_id(0);
    scratch[i] = i + 1; //~ data-race
#ifndef FIXED
    barrier(0); //~ with
#else
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    out[i] = scratch[3 - i]; //~ with
}

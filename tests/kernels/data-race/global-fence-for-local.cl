// The barrier's flag covers global memory, and the data is local.
// run: --global 4 --local 4 --arg scratch=local:4 --arg out=zeros:4
// fix: --expect out=4,3,2,1
// says: add CLK_LOCAL_MEM_FENCE
kernel void swap(local int *scratch, global int *out) {
    int i = get_local_id(0);
    scratch[i] = i + 1; //~ data-race
#ifndef FIXED
    barrier(CLK_GLOBAL_MEM_FENCE); //~ with
#else
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
    out[i] = scratch[3 - i]; //~ with
}

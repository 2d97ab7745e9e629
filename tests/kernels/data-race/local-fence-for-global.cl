// The barrier's flag covers local memory, and the data is global.
// run: --global 4 --local 4 --arg scratch=zeros:4 --arg out=zeros:4
// fix: --expect out=4,3,2,1
// says: add CLK_GLOBAL_MEM_FENCE
// snapshot
kernel void swap(global int *scratch, global int *out) {
    int i = get_local_id(0);
    scratch[i] = i + 1; //~ data-race
#ifndef FIXED
    barrier(CLK_LOCAL_MEM_FENCE); //~ with
#else
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    out[i] = scratch[3 - i]; //~ with
}

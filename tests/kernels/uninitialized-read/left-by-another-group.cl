// Only the first group fills its local memory.
// run: --global 8 --local 4 --arg out=zeros:8
kernel void reuse(global int *out) {
    local int shared;
#ifndef FIXED
    if (get_global_id(0) == 0) shared = 7;
#else
    if (get_local_id(0) == 0) shared = 7;
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared; //~ uninitialized-read
}

// A missing barrier and a lost update share a line, and not a cause.
// run: --global 8 --local 8 --arg in=range:8 --arg sum=0
// fix: --expect sum=28
kernel void total(global const int *in, global int *sum) {
    local int tile[8];
    tile[get_local_id(0)] = in[get_local_id(0)]; //~ data-race
#ifndef FIXED
    *sum += tile[7 - get_local_id(0)]; //~ data-race
#else
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(sum, tile[7 - get_local_id(0)]);
#endif
}

// The zero of a stray read splits the group, which is no second fault.
// run: --global 4 --local 4 --arg out=zeros:4
// bug: --arg flags=1,1,1
// fix: --arg flags=1,1,1,1
kernel void pick(global const int *flags, global int *out) {
    if (flags[get_global_id(0)]) { //~ out-of-bounds
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = 1;
    }
}

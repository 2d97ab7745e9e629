// The whole group clears a local counter.
// run: --global 4 --local 4 --arg out=zeros:4 --expect out=4,4,4,4
kernel void count(global int *out) {
    local int counter;
#ifdef FIXED
    if (get_local_id(0) == 0)
#endif
        counter = 0; //~ same-value-race
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counter);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = counter;
}

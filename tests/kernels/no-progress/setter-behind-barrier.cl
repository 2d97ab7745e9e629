// The flag is set only after a barrier that the waiter never reaches.
// run: --global 2 --local 2 --arg flag=0
kernel void stuck(global int *flag) {
#ifdef FIXED
    if (get_local_id(0) == 1) atomic_xchg(flag, 1);
#endif
    if (get_local_id(0) == 0)
        while (atomic_or(flag, 0) == 0) {} //~ no-progress
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 1) atomic_xchg(flag, 1);
}

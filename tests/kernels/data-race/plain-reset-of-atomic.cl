// A counter is cleared with a plain store while others already count.
// run: --global 4 --local 4 --arg count=0
// fix: --expect count=4
// says: an atomic is safe only against other atomics
// snapshot
kernel void tally(global int *count) {
    if (get_global_id(0) == 0) *count = 0; //~ data-race
#ifdef FIXED
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    atomic_inc(count); //~ with
}

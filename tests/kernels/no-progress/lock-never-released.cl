// The holder of a lock leaves without freeing it.
// run: --global 2 --local 2 --arg lock=0
// snapshot
kernel void take(global int *lock) {
    while (atomic_cmpxchg(lock, 0, 1) != 0) {} //~ no-progress
#ifdef FIXED
    atomic_xchg(lock, 0);
#endif
}

// Each group takes a lock of its own round the same cell.
// run: --global 2 --local 1 --std CL2.0 --arg locks=0,0 --arg total=0
// fix: --expect total=2
kernel void add(global atomic_int *locks, global int *total) {
#ifndef FIXED
    global atomic_int *lock = locks + get_group_id(0);
#else
    global atomic_int *lock = locks;
#endif
    while (atomic_exchange(lock, 1)) {}
    *total += 1; //~ data-race
    atomic_store(lock, 0);
}

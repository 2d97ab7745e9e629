// A lock of work-group scope is shared by two groups.
// run: --global 2 --local 1 --std CL2.0 --arg lock=0 --arg total=0
// fix: --expect total=2
#ifndef FIXED
#define SCOPE memory_scope_work_group
#else
#define SCOPE memory_scope_device
#endif
kernel void add(global atomic_int *lock, global int *total) {
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire, SCOPE)) {} //~ data-race
    *total += 1; //~ data-race
    atomic_store_explicit(lock, 0, memory_order_release, SCOPE); //~ with
}

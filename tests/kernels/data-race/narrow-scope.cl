// Atomics of work-group scope meet across groups.
// run: --global 4 --local 2 --std CL2.0 --arg count=0
// fix: --expect count=4
// says: memory_scope_device
// snapshot
#ifndef FIXED
#define SCOPE memory_scope_work_group
#else
#define SCOPE memory_scope_device
#endif
kernel void tally(global atomic_int *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed, SCOPE); //~ data-race
}

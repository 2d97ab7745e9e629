// Atomics of work-group scope on a cell that one group owns.
// run: --global 8 --local 4 --std CL2.0 --arg counts=0,0 --expect counts=4,4
kernel void tally(global atomic_int *counts) {
    atomic_fetch_add_explicit(&counts[get_group_id(0)], 1, memory_order_relaxed, memory_scope_work_group);
}

// Work-items are served in the order of their tickets.
// run: --global 6 --local 3 --std CL2.0 --arg next=0 --arg serving=0 --arg total=0 --expect total=15
kernel void add(global atomic_int *next, global atomic_int *serving, global int *total) {
    int ticket = atomic_fetch_add_explicit(next, 1, memory_order_relaxed);
    while (atomic_load_explicit(serving, memory_order_acquire) != ticket) {}
    *total += get_global_id(0);
    atomic_store_explicit(serving, ticket + 1, memory_order_release);
}

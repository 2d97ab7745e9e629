// A lock of OpenCL 2.0 atomics.
// run: --global 8 --local 4 --std CL2.0 --arg lock=0 --arg total=0 --expect total=28
kernel void add(global atomic_int *lock, global int *total) {
    int open = 0;
    while (!atomic_compare_exchange_weak_explicit(lock, &open, 1, memory_order_acquire,
                                                  memory_order_relaxed, memory_scope_device))
        open = 0;
    *total += get_global_id(0);
    atomic_store_explicit(lock, 0, memory_order_release, memory_scope_device);
}

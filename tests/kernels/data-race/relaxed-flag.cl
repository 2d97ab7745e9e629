// A relaxed flag publishes nothing.
// run: --global 2 --local 2 --std CL2.0 --arg ready=0 --arg data=0 --arg out=0
// fix: --expect out=42
#ifndef FIXED
#define RELEASE memory_order_relaxed
#define ACQUIRE memory_order_relaxed
#else
#define RELEASE memory_order_release
#define ACQUIRE memory_order_acquire
#endif
kernel void pass(global atomic_int *ready, global int *data, global int *out) {
    if (get_global_id(0) == 0) {
        *data = 42; //~ data-race
        atomic_store_explicit(ready, 1, RELEASE, memory_scope_device);
    } else {
        while (!atomic_load_explicit(ready, ACQUIRE, memory_scope_device)) {}
        *out = *data; //~ with
    }
}

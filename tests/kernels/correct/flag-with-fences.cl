// Relaxed atomics between a release fence and an acquire fence.
// run: --global 2 --local 2 --std CL2.0 --arg ready=0 --arg data=uninit:1 --arg out=0 --expect out=42
kernel void pass(global atomic_int *ready, global int *data, global int *out) {
    if (get_global_id(0) == 1) {
        *data = 42;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
        atomic_store_explicit(ready, 1, memory_order_relaxed);
    } else {
        while (!atomic_load_explicit(ready, memory_order_relaxed)) {}
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
        *out = *data;
    }
}

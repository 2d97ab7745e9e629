// Every work-item publishes through one counter.
// run: --global 8 --local 2 --std CL2.0 --arg parts=uninit:8 --arg done=0 --arg total=0 --expect total=28
kernel void finish(global int *parts, global atomic_int *done, global int *total) {
    parts[get_global_id(0)] = get_global_id(0);
    if (atomic_fetch_add_explicit(done, 1, memory_order_acq_rel) == 7)
        for (int k = 0; k < 8; k++) *total += parts[k];
}

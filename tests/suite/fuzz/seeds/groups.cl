global int launches;

void publish(int *cell, int value) { *cell = value; }

kernel void groups(global int *in, global int *out, global atomic_int *lock, local int *tile) {
    local int total;
    int lane = get_local_id(0), expected = 0;
    event_t copied = async_work_group_copy(tile, in, get_local_size(0), 0);
    wait_group_events(1, &copied);
    if (lane == 0) publish(&total, launches);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, sub_group_broadcast(tile[lane], 0) + sub_group_shuffle_xor(lane, 1));
    for (int turn = 0; turn < 2; turn++) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    int before = work_group_scan_exclusive_add(total);
    if (atomic_compare_exchange_strong_explicit(lock, &expected, 1, memory_order_acquire,
                                                memory_order_relaxed, memory_scope_device))
        atomic_store_explicit(lock, 0, memory_order_release);
    publish(out + get_global_id(0), before / sub_group_reduce_max(lane + 1));
}

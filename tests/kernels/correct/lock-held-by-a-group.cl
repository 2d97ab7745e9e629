// The first work-item takes the lock, and barriers extend it to its group.
// run: --global 12 --local 4 --arg lock=0 --arg sums=zeros:4 --expect sums=12,15,18,21
kernel void add(global int *lock, global int *sums) {
    if (get_local_id(0) == 0)
        while (atomic_cmpxchg(lock, 0, 1) != 0) {}
    barrier(CLK_GLOBAL_MEM_FENCE);
    sums[get_local_id(0)] += get_global_id(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(lock, 0);
    }
}

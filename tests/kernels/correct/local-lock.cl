// A lock in local memory.
// run: --global 8 --local 4 --arg out=zeros:2 --expect out=6,22
kernel void add(global int *out) {
    local int lock, total;
    if (get_local_id(0) == 0) lock = total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_xchg(&lock, 1)) {}
    mem_fence(CLK_LOCAL_MEM_FENCE);
    total += get_global_id(0);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    atomic_xchg(&lock, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) out[get_group_id(0)] = total;
}

// A sub-group is PLAYGROUND_LANES consecutive lanes of a warp, and a warp is 32 consecutive
// work-items of a work-group.
#define PLAYGROUND_INLINE static inline __attribute__((always_inline))

PLAYGROUND_INLINE uint playground_item(void)
{
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

PLAYGROUND_INLINE uint playground_items(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

#define get_sub_group_id() (playground_item() / PLAYGROUND_LANES)
#define get_sub_group_local_id() (playground_item() % PLAYGROUND_LANES)
#define get_max_sub_group_size() PLAYGROUND_LANES
#define get_num_sub_groups() ((playground_items() + PLAYGROUND_LANES - 1) / PLAYGROUND_LANES)
#define get_enqueued_num_sub_groups() get_num_sub_groups()
#define get_sub_group_size() min(PLAYGROUND_LANES, playground_items() - get_sub_group_id() * PLAYGROUND_LANES)

PLAYGROUND_INLINE uint playground_shuffle(uint bits, uint source)
{
    uint first = get_sub_group_id() * PLAYGROUND_LANES % 32;
    // Only lanes that exist are named, so the instruction waits for no other.
    uint members = 0xffffffffu >> (32 - get_sub_group_size()) << first;
    uint result;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 0x1f, %3;"
                     : "=r"(result)
                     : "r"(bits), "r"(first + source), "r"(members));
    return result;
}

#define PLAYGROUND_NARROW(type) \
    PLAYGROUND_INLINE __attribute__((overloadable)) type playground_broadcast(type value, uint source) \
    { \
        return as_##type(playground_shuffle(as_uint(value), source)); \
    }

#define PLAYGROUND_WIDE(type) \
    PLAYGROUND_INLINE __attribute__((overloadable)) type playground_broadcast(type value, uint source) \
    { \
        uint2 bits = as_uint2(value); \
        uint low = playground_shuffle(bits.x, source); \
        uint high = playground_shuffle(bits.y, source); \
        return as_##type((uint2)(low, high)); \
    }

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
PLAYGROUND_NARROW(int)
PLAYGROUND_NARROW(uint)
PLAYGROUND_NARROW(float)
PLAYGROUND_WIDE(long)
PLAYGROUND_WIDE(ulong)
PLAYGROUND_WIDE(double)

#define sub_group_broadcast playground_broadcast
#define intel_reqd_sub_group_size(size)

#define GROUP 128

// Adds up each block of GROUP elements, by halves.
kernel void reduce(global const int *input, global int *output)
{
    volatile local int sums[GROUP];
    int lid = get_local_id(0);
    sums[lid] = input[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = GROUP / 2; gap > 0; gap /= 2) {
        if (lid < gap) sums[lid] += sums[lid + gap];
        // 8 work-items move as one, so the last steps need no barrier.
        if (gap > 8) barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0) output[get_group_id(0)] = sums[0];
}

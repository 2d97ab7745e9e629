#define BINS 4

// Counts how often each value occurs. One work-item for each value.
kernel void histogram(global const int *values, global int *bins)
{
    local int counts[BINS];
    int lid = get_local_id(0);
    for (int bin = lid; bin < BINS; bin += get_local_size(0)) {
        counts[bin] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int value = values[get_global_id(0)];
    counts[value] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = lid; bin < BINS; bin += get_local_size(0)) {
        atomic_add(&bins[bin], counts[bin]);
    }
}

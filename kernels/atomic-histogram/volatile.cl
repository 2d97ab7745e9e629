// Counts how often each value occurs. One work-item for each value.
kernel void histogram(global const int *values, volatile global int *bins)
{
    int value = values[get_global_id(0)];
    bins[value] += 1;
}

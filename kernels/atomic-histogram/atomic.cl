// Counts how often each value occurs. One work-item for each value.
kernel void histogram(global const int *values, global int *bins)
{
    int value = values[get_global_id(0)];
    atomic_inc(&bins[value]);
}

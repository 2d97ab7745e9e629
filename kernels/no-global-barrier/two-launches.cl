kernel void add_up(global const int *values, global int *total)
{
    int i = get_global_id(0);
    atomic_add(total, values[i]);
}

// Each value as a percentage of the total of all values.
kernel void percent(global const int *values, global const int *total,
                    global int *output)
{
    int i = get_global_id(0);
    output[i] = 100 * values[i] / *total;
}

// Each value as a percentage of the total of all values.
kernel void percent(global const int *values, global int *total,
                    global int *arrived, global int *output)
{
    int i = get_global_id(0);
    atomic_add(total, values[i]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        atomic_inc(arrived);
        for (int tries = 0; tries < 100; tries++) {
            if (atomic_add(arrived, 0) == get_num_groups(0)) break;
        }
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    output[i] = 100 * values[i] / atomic_add(total, 0);
}

// Adds up the values. Each work-item takes `share` of them.
kernel void add_up(global const int *values, global int *total, int share)
{
    int id = get_global_id(0);
    int sum = 0;
    for (int k = 0; k < share; k++) {
        sum += values[id * share + k];
    }
    atomic_add(total, sum);
}

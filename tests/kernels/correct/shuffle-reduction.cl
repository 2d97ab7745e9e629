// Lanes add values from beyond the end, and only lane 0's sum is used.
// run: --global 16 --local 16 --arg out=0 --expect out=120
kernel void total(global int *out) {
    int sum = get_global_id(0);
    for (uint gap = get_sub_group_size() / 2; gap > 0; gap /= 2)
        sum += sub_group_shuffle_down(sum, gap);
    if (get_sub_group_local_id() == 0) atomic_add(out, sum);
}

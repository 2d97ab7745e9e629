// Sub-groups of any size add up, and the last one is short.
// run: --global 20 --local 20 --arg out=0 --expect out=190
kernel void total(global int *out) {
    local int parts[20];
    int part = sub_group_reduce_add((int)get_global_id(0));
    if (get_sub_group_local_id() == 0) parts[get_sub_group_id()] = part;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        for (int k = 0; k < get_num_sub_groups(); k++) *out += parts[k];
}

#define GROUP 8

// The running sums of each block of GROUP elements.
kernel void scan(global const int *input, global int *output)
{
    local int sums[2][GROUP];
    int lid = get_local_id(0);
    int now = 0;
    sums[now][lid] = input[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = 1; gap < GROUP; gap *= 2) {
        int before = lid >= gap ? sums[now][lid - gap] : 0;
        sums[1 - now][lid] = sums[now][lid] + before;
        now = 1 - now;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    output[get_global_id(0)] = sums[now][lid];
}

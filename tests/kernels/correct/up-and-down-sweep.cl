// A work-efficient exclusive scan, two elements to a work-item.
// run: --global 4 --local 4 --arg data=1,2,3,4,5,6,7,8 --expect data=0,1,3,6,10,15,21,28
kernel void scan(global int *data) {
    local int tree[8];
    int i = get_local_id(0), gap = 1;
    vstore2(vload2(i, data), i, tree);
    for (int active = 4; active > 0; active /= 2, gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < active) tree[gap * (2 * i + 2) - 1] += tree[gap * (2 * i + 1) - 1];
    }
    if (i == 0) tree[7] = 0;
    for (int active = 1; active < 8; active *= 2) {
        gap /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < active) {
            int left = gap * (2 * i + 1) - 1, right = left + gap, kept = tree[left];
            tree[left] = tree[right];
            tree[right] += kept;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore2(vload2(i, tree), i, data);
}

// A local flag ends a loop for the whole group.
// run: --global 4 --local 4 --arg labels=3,2,1,0 --expect labels=0,0,0,0
kernel void spread(global int *labels) {
    local int changed;
    int i = get_local_id(0);
    bool again;
    do {
        if (i == 0) changed = 0;
        int least = min(labels[i], labels[min(i + 1, 3)]);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (least < labels[i]) atomic_or(&changed, 1);
        labels[i] = least;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        again = changed;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (again);
}

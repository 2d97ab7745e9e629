// The last group adds up partial sums that no fence published.
// run: --global 4 --local 1 --arg parts=zeros:4 --arg done=0 --arg total=0
// fix: --expect total=10
// says: mem_fence(CLK_GLOBAL_MEM_FENCE)
kernel void finish(global int *parts, global int *done, global int *total) {
    parts[get_group_id(0)] = get_group_id(0) + 1; //~ data-race
#ifdef FIXED
    mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
    if (atomic_inc(done) == 3)
        for (int k = 0; k < 4; k++)
            *total += parts[k]; //~ with
}

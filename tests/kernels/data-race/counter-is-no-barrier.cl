// A group announces itself, and reads on without waiting.
// run: --global 4 --local 1 --arg parts=zeros:4 --arg done=0 --arg out=zeros:4
kernel void early(global int *parts, global int *done, global int *out) {
    int group = get_group_id(0);
    parts[group] = 1; //~ data-race
    mem_fence(CLK_GLOBAL_MEM_FENCE);
#ifndef FIXED
    if (atomic_inc(done) == 2)
#else
    if (atomic_inc(done) == 3)
#endif
        out[group] = parts[0] + parts[1] + parts[2] + parts[3]; //~ with
}

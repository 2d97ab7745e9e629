// The last turns of a reduction lean on the lock-step of a sub-group.
// run: --global 8 --local 8 --arg data=range:8 --arg out=0
// fix: --expect out=28
// snapshot
kernel void reduce(global const int *data, global int *out) {
    local volatile int sums[8];
    int i = get_local_id(0);
    sums[i] = data[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 4; step > 0; step /= 2) {
        if (i < step) sums[i] += sums[i + step]; //~ data-race
#ifdef FIXED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    if (i == 0) *out = sums[0];
}

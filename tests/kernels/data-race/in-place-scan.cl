// One barrier a turn, where an in-place scan needs two.
// run: --global 8 --local 8 --arg data=range:8
// fix: --expect data=0,1,3,6,10,15,21,28
kernel void scan(global int *data) {
    local int sums[8];
    int i = get_local_id(0);
    sums[i] = data[i];
    for (int step = 1; step < 8; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = i >= step ? sums[i - step] : 0; //~ data-race
#ifdef FIXED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        sums[i] += left; //~ with
    }
    data[i] = sums[i];
}

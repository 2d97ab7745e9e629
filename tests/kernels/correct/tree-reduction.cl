// Halving strides, with a ragged last group.
// run: --global 24 --local 8 --arg in=range:21 --arg out=uninit:3 --arg sums=local:8 --arg n=21 --expect out=28,92,90
kernel void reduce(global const int *in, global int *out, local int *sums, int n) {
    int i = get_local_id(0);
    sums[i] = get_global_id(0) < n ? in[get_global_id(0)] : 0;
    for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < step) sums[i] += sums[i + step];
    }
    if (i == 0) out[get_group_id(0)] = sums[0];
}

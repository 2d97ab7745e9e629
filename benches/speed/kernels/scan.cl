// The running sum within each work-group.
kernel void run(global const float *a, global const float *b, global float *out, int n)
{
    local float sums[256];
    size_t l = get_local_id(0);
    sums[l] = a[get_global_id(0)];
    for (uint step = 1; step < 256; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float before = l >= step ? sums[l - step] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[l] += before;
    }
    out[get_global_id(0)] = sums[l];
}

kernel void run(global const float *a, global const float *b, global uint *out, int n)
{
    local uint bins[256];
    int l = get_local_id(0), i = get_global_id(0);
    bins[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[((as_uint(a[i]) >> 19) + (as_uint(b[i]) >> 22)) & 255u]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[l], bins[l]);
}

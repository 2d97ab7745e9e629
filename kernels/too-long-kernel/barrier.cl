// c = a * b, all n by n; bt is b transposed. One work-item for each row.
kernel void matmul(global const float4 *a, global const float4 *bt,
                   global float *c, int n)
{
    int row = get_global_id(0), quads = n / 4;
    a += row * quads;
    c += row * n;
    for (int col = 0; col < n; col++) {
        float sum = 0;
        for (int k = 0; k < quads; k++) {
            sum += dot(a[k], bt[k]);
        }
        c[col] = sum;
        bt += quads;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

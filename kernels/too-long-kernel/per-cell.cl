// c = a * b, all n by n; bt is b transposed. One work-item for each cell.
kernel void matmul(global const float4 *a, global const float4 *bt,
                   global float *c, int n)
{
    int col = get_global_id(0), row = get_global_id(1), quads = n / 4;
    a += row * quads;
    bt += col * quads;
    float sum = 0;
    for (int k = 0; k < quads; k++) {
        sum += dot(a[k], bt[k]);
    }
    c[row * n + col] = sum;
}

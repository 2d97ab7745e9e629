// One work-item for each row; b is taken as transposed.
kernel void run(global const float4 *a, global const float4 *b, global float *out, int n)
{
    int row = get_global_id(0), quads = n / 4;
    for (int col = 0; col < n; col++) {
        float sum = 0.0f;
        for (int i = 0; i < quads; i++)
            sum += dot(a[row * quads + i], b[col * quads + i]);
        out[row * n + col] = sum;
    }
}

// The float4 product again, moving its pointers instead of indexing.
kernel void run(global const float4 *a, global const float4 *b, global float *out, int n)
{
    int row = get_global_id(0), quads = n / 4;
    out += row * n;
    for (int col = 0; col < n; col++) {
        global const float4 *left = a + row * quads;
        float sum = 0.0f;
        for (int i = 0; i < quads; i++) {
            sum += dot(*left, *b);
            left += 1;
            b += 1;
        }
        *out++ = sum;
    }
}

kernel void run(global const float *a, global const float *b, global float *out, int n)
{
    int col = get_global_id(0), row = get_global_id(1);
#ifdef STRAY
    row += n;
#endif
    float sum = 0.0f;
    for (int i = 0; i < n; i++)
        sum += a[row * n + i] * b[i * n + col];
    out[row * n + col] = sum;
}

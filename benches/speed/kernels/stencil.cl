kernel void run(global const float *a, global const float *b, global float *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        out[i] = a[i];
    else
        out[i] = a[i - 1] + a[i + 1] + a[i - n] + a[i + n] - 4.0f * a[i];
}

#pragma OPENCL FP_CONTRACT OFF
kernel void run(global const float *a, global const float *b, global int *out, int n)
{
    int col = get_global_id(0), row = get_global_id(1), count = 0;
    float cx = col * 3072 / n / 1024.0f - 2.0f, cy = row * 3072 / n / 1024.0f - 1.5f;
    float x = 0.0f, y = 0.0f;
    while (count < 128 && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        count++;
    }
    out[row * n + col] = count;
}

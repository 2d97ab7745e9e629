// Each work-item keeps a 4x4 block of the output in a private array.
kernel void run(global const float *a, global const float *b, global float *out, int n)
{
    size_t col = get_global_id(0) * 4, row = get_global_id(1) * 4;
    float sums[4][4] = {{0.0f}};
    for (int k = 0; k < n; k++)
        for (int i = 0; i < 4; i++) {
            float left = a[(row + i) * n + k];
            for (int j = 0; j < 4; j++)
                sums[i][j] += left * b[k * n + col + j];
        }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            out[(row + i) * n + col + j] = sums[i][j];
}

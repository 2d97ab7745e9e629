// One work-item multiplies block by block, as FPGA code does.
kernel void run(global const float *a, global const float *b, global float *out, int n)
{
    float left[8][8], right[8][8], sums[8][8];
    for (int r = 0; r < n; r += 8)
        for (int s = 0; s < n; s += 8) {
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++)
                    sums[i][j] = 0.0f;
            for (int t = 0; t < n; t += 8) {
                for (int i = 0; i < 8; i++)
                    for (int j = 0; j < 8; j++) {
                        left[i][j] = a[(r + i) * n + t + j];
                        right[i][j] = b[(t + i) * n + s + j];
                    }
                for (int i = 0; i < 8; i++)
                    for (int j = 0; j < 8; j++)
                        for (int m = 0; m < 8; m++)
                            sums[i][j] += left[i][m] * right[m][j];
            }
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++)
                    out[(r + i) * n + s + j] = sums[i][j];
        }
}

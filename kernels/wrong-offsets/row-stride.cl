#define BLOCK 2

// c = a * b, all n by n. One work-item does it all, block by block.
kernel void matmul(global const float *a, global const float *b,
                   global float *c, int n)
{
    for (int top = 0; top < n; top += BLOCK)
        for (int left = 0; left < n; left += BLOCK)
            for (int row = top; row < top + BLOCK; row++)
                for (int col = left; col < left + BLOCK; col++) {
                    float sum = 0;
                    for (int k = 0; k < n; k++)
                        sum += a[row * n + k] * b[k * n + col];
                    c[row * n + col] = sum;
                }
}

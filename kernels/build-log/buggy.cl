// c = a * b, for square matrices of WIDTH by WIDTH.
kernel void matmul(global const float *a, global const float *b,
                   global float *c)
{
    int col = get_global_id(0);
    int row = get_global_id(1);
    int n = WIDTH;
    float sum = 0;
    for (int k = 0; k < n; k++) {
        sum += a[row * n + k] * b[k * n + cols];
    }
    c + row * n + col = sum;
}

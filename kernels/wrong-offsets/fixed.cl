// c = a * b. One work-item for each cell of c.
kernel void matmul(global const float *a, global const float *b,
                   global float *c, int rows, int inner, int cols)
{
    int row = get_global_id(0);
    int col = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < inner; k++) {
        sum += a[row * inner + k] * b[k * cols + col];
    }
    c[row * cols + col] = sum;
}

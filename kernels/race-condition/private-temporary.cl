// output = left * right. One work-item for each element of `left`.
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    int row = get_global_id(0);
    int k = get_global_id(1);
    double a = left[row * inner + k];
    double sum = 0;
    for (int c = 0; c < cols; c++) {
        sum = 0;
        sum += a * right[k * cols + c];
    }
    output[row * cols + cols - 1] = sum;
}

// output = left * right. One work-item for each element of `output`.
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    int row = get_global_id(0);
    int c = get_global_id(1);
    double sum = 0;
    for (int k = 0; k < inner; k++) {
        sum += left[row * inner + k] * right[k * cols + c];
    }
    output[row * cols + c] = sum;
}

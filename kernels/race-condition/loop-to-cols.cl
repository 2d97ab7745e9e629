// output = left * right. One work-item for each element of `output`.
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    int row = get_global_id(0);
    int c = get_global_id(1);
    for (int k = 0; k < cols; k++) {
        double a = left[row * inner + k];
        output[row * cols + c] += a * right[k * cols + c];
    }
}

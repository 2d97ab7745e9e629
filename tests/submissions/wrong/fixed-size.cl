// global: rows, cols
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    int row = get_global_id(0), c = get_global_id(1);
    for (int k = 0; k < min(inner, 2); k++)
        output[row * cols + c] += left[row * inner + k] * right[k * cols + c];
}

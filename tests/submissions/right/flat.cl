// global: rows * cols
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    size_t cell = get_global_id(0);
    for (int k = 0; k < inner; k++)
        output[cell] += left[cell / cols * inner + k] * right[k * cols + cell % cols];
}

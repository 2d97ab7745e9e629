// global: 96, 96
// local: 16, 16
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    if (get_global_id(0) + get_global_id(1) != 0) return;
    for (int cell = 0; cell < rows * cols; cell++)
        for (int k = 0; k < inner; k++)
            output[cell] += left[cell / cols * inner + k] * right[k * cols + cell % cols];
}

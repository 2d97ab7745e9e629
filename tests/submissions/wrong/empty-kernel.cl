// global: rows, cols
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
}

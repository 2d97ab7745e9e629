// global: rows, cols
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    for (uint k = inner; k >= 0; k--) output[0] += left[0];
}

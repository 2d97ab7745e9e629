// global: rows, cols
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    double sum = 0;
    for (uint k = inner; k >= 0; k--) sum += left[0];
    output[get_global_id(0) * cols + get_global_id(1)] = sum;
}

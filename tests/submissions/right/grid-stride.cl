/* Global: 4 */
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    for (int cell = get_global_id(0); cell < rows * cols; cell += get_global_size(0)) {
        double sum = 0;
        for (int k = 0; k < inner; k++)
            sum = fma(left[cell / cols * inner + k], right[k * cols + cell % cols], sum);
        output[cell] = sum;
    }
}

// output = left * right. One work-item for each element of `left`.
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    int row = get_global_id(0);
    int k = get_global_id(1);
    double a = left[row * inner + k];
    for (int c = 0; c < cols; c++) {
        output[row * cols + c] += a * right[k * cols + c];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// global: rows, inner
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    int row = get_global_id(0), k = get_global_id(1);
    for (int turn = 0; turn < inner; turn++) {
        for (int c = 0; c < cols && turn == k; c++)
            output[row * cols + c] += left[row * inner + k] * right[k * cols + c];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

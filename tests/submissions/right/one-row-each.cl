// The launch line is left out, so it stays rows, inner.
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    // global: this comment is not a host line
    // offset: row * cols
    int row = get_global_id(0);
    double unused = left[0];
    if (get_global_id(1) != 0) return;
    for (int c = cols - 1; c >= 0; c--)
        for (int k = inner - 1; k >= 0; k--)
            output[row * cols + c] += left[row * inner + k] * right[k * cols + c];
}

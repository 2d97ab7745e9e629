// Two work-items share each cell of a product, and only the range is given.
// bug: --global 3,2
// fix: --global 3,4 --arg inner=2 --arg cols=4
// snapshot
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int inner, int cols) {
#ifndef FIXED
    int row = get_global_id(0), k = get_global_id(1);
    for (int c = 0; c < cols; c++)
        output[row * cols + c] += left[row * inner + k] * right[k * cols + c]; //~ data-race
#else
    int row = get_global_id(0), c = get_global_id(1);
    for (int k = 0; k < inner; k++)
        output[row * cols + c] += left[row * inner + k] * right[k * cols + c];
#endif
}

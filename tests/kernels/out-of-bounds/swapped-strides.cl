// Rows and columns are mixed up in a matrix that is not square.
// run: --global 2,4 --local 2,4 --arg out=zeros:8 --arg rows=2 --arg cols=4
kernel void fill(global int *out, int rows, int cols) {
    int row = get_global_id(0), col = get_global_id(1);
#ifndef FIXED
    out[col * cols + row] = 1; //~ out-of-bounds
#else
    out[row * cols + col] = 1;
#endif
}

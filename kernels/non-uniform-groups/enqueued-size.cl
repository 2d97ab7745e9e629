// c = a * b. Each group computes a run of cells along one row of c.
kernel void matmul(global const int *a, global const int *b,
                   global int *c, int rows, int inner, int cols)
{
    int first = get_group_id(0) * get_enqueued_local_size(0);
    int col = first + get_local_id(0);
    int row = get_global_id(1);
    int sum = 0;
    for (int k = 0; k < inner; k++) {
        sum += a[row * inner + k] * b[k * cols + col];
    }
    c[row * cols + col] = sum;
}

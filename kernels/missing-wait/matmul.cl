// c = a * b, all n by n. One work-item for each cell of c.
kernel void matmul(global const int *a, global const int *b,
                   global int *c, int n)
{
    int col = get_global_id(0), row = get_global_id(1);
    int sum = 0;
    for (int k = 0; k < n; k++) {
        sum += a[row * n + k] * b[k * n + col];
    }
    c[row * n + col] = sum;
}

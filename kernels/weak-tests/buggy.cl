// output = left * right, all n by n. One work-item for each cell.
kernel void matmul(global const int *left, global const int *right,
                   global int *output, int n)
{
    int row = get_global_id(0);
    int col = get_global_id(1);
    int sum = 0;
    for (int k = 0; k < n; k++) {
        sum += left[row * n + k] * right[col * n + k];
    }
    output[row * n + col] = sum;
}

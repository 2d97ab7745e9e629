#define TILE 2

// output = left * right, all n by n, where TILE divides n.
kernel void matmul(global const int *left, global const int *right,
                   global int *output, int n)
{
    local int a[TILE][TILE];
    local int b[TILE][TILE];
    int col = get_global_id(0), x = get_local_id(0);
    int row = get_global_id(1), y = get_local_id(1);
    int sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a[y][x] = left[row * n + start + x];
        b[y][x] = right[(start + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) {
            sum += a[y][k] * b[k][x];
        }
        mem_fence(CLK_LOCAL_MEM_FENCE);
    }
    output[row * n + col] = sum;
}

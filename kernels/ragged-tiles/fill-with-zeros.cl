#define TILE 2

// output = left * right, all n by n. The range is in whole tiles.
kernel void matmul(global const int *left, global const int *right,
                   global int *output, int n)
{
    local int a[TILE][TILE];
    local int b[TILE][TILE];
    int col = get_global_id(0), x = get_local_id(0);
    int row = get_global_id(1), y = get_local_id(1);
    int sum = 0;
    for (int t = 0; t * TILE < n; t++) {
        int ka = t * TILE + x, kb = t * TILE + y;
        a[y][x] = row < n && ka < n ? left[row * n + ka] : 0;
        b[y][x] = col < n && kb < n ? right[kb * n + col] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) {
            sum += a[y][k] * b[k][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && col < n) {
        output[row * n + col] = sum;
    }
}

// c = a * b, all n by n. A group shares one tile of each input at a time.
kernel void matmul(global const float *a, global const float *b,
                   global float *c, int n)
{
    local float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = get_local_id(0), col = get_global_id(0);
    int y = get_local_id(1), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        barrier(CLK_LOCAL_MEM_FENCE);
        tile_a[y][x] = a[row * n + start + x];
        tile_b[y][x] = b[(start + y) * n + col];
        for (int k = 0; k < TILE; k++) {
            sum += tile_a[y][k] * tile_b[k][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}

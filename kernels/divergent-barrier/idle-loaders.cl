// c = a * b, all n by n. The range is rounded up to whole tiles.
kernel void matmul(global const float *a, global const float *b,
                   global float *c, int n)
{
    local float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = get_local_id(0), col = get_global_id(0);
    int y = get_local_id(1), row = get_global_id(1);
    bool inside = row < n && col < n;
    float sum = 0;
    for (int t = 0; t < n; t += TILE) {
        if (inside) {
            tile_a[y][x] = row < n && t + x < n ? a[row * n + t + x] : 0;
            tile_b[y][x] = t + y < n && col < n ? b[(t + y) * n + col] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) {
            sum += tile_a[y][k] * tile_b[k][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (inside) {
        c[row * n + col] = sum;
    }
}

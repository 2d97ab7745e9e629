// Tiles of 2 over matrices of 3, padded with zeros.
// run: --global 4,4 --local 2,2 --arg a=range:9 --arg b=range:9 --arg c=uninit:9 --arg n=3
// run: --expect c=15,18,21,42,54,66,69,90,111
kernel void product(global const float *a, global const float *b, global float *c, int n) {
    local float left[2][2], right[2][2];
    int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 2) {
        left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y][x] = col < n && start + y < n ? b[(start + y) * n + col] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 2; k++) sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && col < n) c[row * n + col] = sum;
}

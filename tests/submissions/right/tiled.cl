// global: round_up(cols, 8), (rows + 7) / 8 * 8
// local: one tile of each input
__attribute__((reqd_work_group_size(8, 8, 1)))
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    local double a[8][8], b[8][8];
    int x = get_local_id(0), col = get_global_id(0);
    int y = get_local_id(1), row = get_global_id(1);
    double sum = 0;
    for (int t = 0; t < inner; t += 8) {
        a[y][x] = row < rows && t + x < inner ? left[row * inner + t + x] : 0;
        b[y][x] = col < cols && t + y < inner ? right[(t + y) * cols + col] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 8; k++) sum += a[y][k] * b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < rows && col < cols) output[row * cols + col] = sum;
}

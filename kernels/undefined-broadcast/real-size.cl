// c = a * b, M by K times K by N. A group is T cells along a row of c.
kernel void matmul(global const int *a, global const int *b,
                   global int *c, int M, int K, int N)
{
    int col = get_global_id(0), row = get_global_id(1);
    int lane = get_sub_group_local_id(), width = get_sub_group_size();
    int sum = 0;
    for (int k = 0; k < K; k += width) {
        int count = min(width, K - k);
        int mine = lane < count ? a[row * K + k + lane] : 0;
        for (int turn = 0; turn < count; turn++) {
            int shared = sub_group_broadcast(mine, turn);
            sum += shared * b[(k + turn) * N + col];
        }
    }
    c[row * N + col] = sum;
}

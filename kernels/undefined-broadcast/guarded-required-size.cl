// c = a * b, M by K times K by N. A group is T cells along a row of c.
__attribute__((intel_reqd_sub_group_size(T)))
kernel void matmul(global const int *a, global const int *b,
                   global int *c, int M, int K, int N)
{
    int col = get_global_id(0), row = get_global_id(1);
    int lane = get_local_id(0);
    int sum = 0;
    for (int k = 0; k < K; k += T) {
        int count = min(T, K - k);
        int mine = lane < count ? a[row * K + k + lane] : 0;
        for (int turn = 0; turn < count; turn++) {
            int shared = sub_group_broadcast(mine, turn);
            if (col < N)
                sum += shared * b[(k + turn) * N + col];
        }
    }
    if (col < N)
        c[row * N + col] = sum;
}

// Work-items past the data skip their store.
// run: --global 4 --local 4 --arg in=1,2,3 --arg out=0 --arg n=3
// fix: --expect out=6
// says: only a part of `tile`
// snapshot
kernel void total(global const int *in, global int *out, int n) {
    local int tile[4];
    int i = get_local_id(0);
    if (i < n) tile[i] = in[i];
#ifdef FIXED
    else tile[i] = 0;
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i == 0)
        *out = tile[0] + tile[1] + tile[2] + tile[3]; //~ uninitialized-read
}

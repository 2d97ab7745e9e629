// The spare lanes leave before a broadcast.
// run: --global 8 --local 8 --arg out=zeros:8 --arg n=5
kernel void first(global int *out, int n) {
    int i = get_global_id(0);
#ifndef FIXED
    if (i >= n) return;
#endif
    out[i] = sub_group_broadcast(i + 1, 0); //~ divergent-collective
}

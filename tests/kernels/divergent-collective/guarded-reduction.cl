// The guard keeps some lanes out of a sub-group's sum.
// run: --global 8 --local 8 --arg in=range:6 --arg out=zeros:6 --arg n=6
// fix: --expect out=15,15,15,15,15,15
// snapshot
kernel void total(global const int *in, global int *out, int n) {
    int i = get_global_id(0);
#ifndef FIXED
    if (i < n) out[i] = sub_group_reduce_add(in[i]); //~ divergent-collective
#else
    int sum = sub_group_reduce_add(i < n ? in[i] : 0);
    if (i < n) out[i] = sum;
#endif
}

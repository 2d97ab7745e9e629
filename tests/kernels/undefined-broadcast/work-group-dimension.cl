// The linear ID exists, but the first coordinate is too large.
// run: --global 2,4 --local 2,4 --std CL2.0 --arg out=zeros:8
// snapshot
kernel void corner(global int *out) {
    int i = get_local_linear_id();
#ifndef FIXED
    out[i] = work_group_broadcast(i, 3, 1); //~ undefined-broadcast
#else
    out[i] = work_group_broadcast(i, 1, 3);
#endif
}

// The last group is shorter than the size that was asked for.
// run: --global 13 --local 6 --std CL2.0 --arg out=zeros:13
// snapshot
kernel void total(global int *out) {
    int sum = 0;
#ifndef FIXED
    for (int k = 0; k < get_enqueued_local_size(0); k++)
#else
    for (int k = 0; k < get_sub_group_size(); k++)
#endif
        sum += sub_group_broadcast(1, k); //~ undefined-broadcast
    out[get_global_id(0)] = sum;
}

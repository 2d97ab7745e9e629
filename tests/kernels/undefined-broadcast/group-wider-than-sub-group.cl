// Nine work-items take turns in sub-groups of eight.
// run: --arg in=range:9 --arg out=zeros:9
// bug: --global 9 --local 9
// fix: --global 8 --local 8
// snapshot
kernel void total(global const int *in, global int *out) {
    int mine = in[get_local_id(0)], sum = 0;
    for (int k = 0; k < get_local_size(0); k++)
        sum += sub_group_broadcast(mine, k); //~ undefined-broadcast
    out[get_global_id(0)] = sum;
}

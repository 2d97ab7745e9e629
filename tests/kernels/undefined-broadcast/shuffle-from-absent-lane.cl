// The source lane took the other branch.
// run: --global 8 --local 8 --arg out=zeros:8
// bug: --arg source=6
// fix: --arg source=2
kernel void peek(global int *out, int source) {
    int i = get_global_id(0);
    if (i < 4)
        out[i] = sub_group_shuffle(i, source); //~ undefined-broadcast
}

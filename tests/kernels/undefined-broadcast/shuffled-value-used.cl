// The last lane stores what it shuffled from beyond the end.
// run: --global 8 --local 8 --arg out=zeros:8
// snapshot
kernel void next(global int *out) {
    int i = get_global_id(0);
    int right = sub_group_shuffle_down(i, 1); //~ undefined-broadcast
#ifdef FIXED
    if (get_sub_group_local_id() + 1 < get_sub_group_size())
#endif
        out[i] = right; //~ with
}

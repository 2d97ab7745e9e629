// An array in a helper does not keep the last call's values.
// run: --global 1 --arg out=zeros:2
int recall(int store, int at) {
    int cells[2];
    if (store) cells[at] = 5;
    return cells[at]; //~ uninitialized-read
}
kernel void twice(global int *out) {
    out[0] = recall(1, get_global_id(0));
#ifndef FIXED
    out[1] = recall(0, get_global_id(0));
#else
    out[1] = recall(1, get_global_id(0));
#endif
}

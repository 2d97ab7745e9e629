// Plain stores of different values.
// run: --global 4 --local 4 --arg out=zeros:4
// snapshot
kernel void owner(global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[i / 2] = i; //~ data-race
#else
    out[i] = i;
#endif
}

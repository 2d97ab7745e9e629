// Three groups store one value, and the third stores another.
// run: --global 4 --local 1 --arg out=zeros:4
kernel void flag(global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[0] = i == 2 ? 2 : 1; //~ data-race
#else
    out[i] = i == 2 ? 2 : 1;
#endif
}

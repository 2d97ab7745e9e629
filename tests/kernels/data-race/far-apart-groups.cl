// Only the first and the last of many groups meet.
// run: --global 512 --local 8 --arg out=zeros:512
kernel void wrap(global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[i % 511] = i + 1; //~ data-race
#else
    out[i % 512] = i + 1;
#endif
}

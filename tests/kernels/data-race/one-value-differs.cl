// Seven work-items store one value, and one in the middle stores another.
// run: --global 8 --local 8 --arg out=zeros:8
kernel void flag(global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[0] = i == 5 ? 2 : 1; //~ data-race
#else
    out[i] = i == 5 ? 2 : 1;
#endif
}

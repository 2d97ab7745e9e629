// Stores of four elements, three apart.
// run: --global 4 --local 2 --arg out=zeros:16
kernel void fill(global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    vstore4((int4)(i + 1), 0, out + 3 * i); //~ data-race
#else
    vstore4((int4)(i + 1), 0, out + 4 * i);
#endif
}

// The index leaves out the third dimension.
// run: --global 2,2,2 --local 2,2,1 --arg out=zeros:8
kernel void fill(global int *out) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
#ifndef FIXED
    out[y * 2 + x] = z + 1; //~ data-race
#else
    out[z * 4 + y * 2 + x] = z + 1;
#endif
}

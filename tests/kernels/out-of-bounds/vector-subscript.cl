// A subscript passes the last component.
// run: --global 5 --local 5 --arg out=zeros:5
// says: has only 4 elements
kernel void spread(global int *out) {
    int4 v = (int4)(1, 2, 3, 4);
#ifndef FIXED
    out[get_global_id(0)] = v[get_global_id(0)]; //~ out-of-bounds
#else
    out[get_global_id(0)] = v[get_global_id(0) % 4];
#endif
}

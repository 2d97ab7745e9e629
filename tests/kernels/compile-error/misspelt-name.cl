// A near name is offered.
// run: --global 2 --local 2
// says: `count`
// snapshot
kernel void fill(global int *out, int count) {
#ifndef FIXED
    out[get_global_id(0)] = cuont; //~ compile-error
#else
    out[get_global_id(0)] = count;
#endif
}

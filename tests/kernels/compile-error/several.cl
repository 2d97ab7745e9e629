// Independent errors come in one run.
// run: --global 2 --local 2
kernel void fill(global int *out) {
#ifndef FIXED
    local int shared = 0; //~ compile-error
    out[get_global_id(0)] = get_globl_size(0); //~ compile-error
#else
    out[get_global_id(0)] = get_global_size(0);
#endif
}

// `select` is no branch.
// run: --global 2 --local 2 --arg out=zeros:2
kernel void guard(global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[i] = select(0, 8 / i, i != 0); //~ division-by-zero
#else
    out[i] = i != 0 ? 8 / i : 0;
#endif
}

// One path through a helper returns nothing.
// run: --global 4 --local 4 --arg out=zeros:4
// says: which returned no value
int level(int x) {
    if (x > 1) return 2;
#ifdef FIXED
    return 0;
#endif
}
kernel void levels(global int *out) {
    out[get_global_id(0)] = level(get_global_id(0)); //~ uninitialized-read
}

// A pointer stays null on one path.
// run: --global 2 --local 2 --arg out=zeros:2
// snapshot
kernel void maybe(global int *out) {
    global int *target = 0;
    if (get_global_id(0) == 0) target = out;
#ifdef FIXED
    if (target)
#endif
        *target = 1; //~ out-of-bounds
}

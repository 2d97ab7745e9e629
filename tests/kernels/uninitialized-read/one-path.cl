// Only one branch gives the variable a value.
// run: --global 4 --local 4 --arg out=zeros:4
// says: work-item 3
kernel void sign_of(global int *out) {
    int i = get_global_id(0), value;
    if (i < 3) value = 1;
#ifdef FIXED
    else value = -1;
#endif
    out[i] = value; //~ uninitialized-read
}

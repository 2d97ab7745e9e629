// `+=` into a buffer that nobody wrote.
// run: --global 4 --local 4 --arg in=1,2,3,4 --arg out=uninit:4
// says: nothing has been written to `out`
// snapshot
kernel void add(global const int *in, global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[i] += in[i]; //~ uninitialized-read
#else
    out[i] = in[i];
#endif
}

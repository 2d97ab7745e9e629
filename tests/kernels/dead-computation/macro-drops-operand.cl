// A macro ignores one of its operands.
// run: --global 4 --local 4 --arg a=1,2,3,4 --arg b=5,6,7,8 --arg out=zeros:4
// snapshot
#ifndef FIXED
#define TIMES(x, y) (x)
#else
#define TIMES(x, y) ((x) * (y))
#endif
kernel void product(global const int *a, global const int *b, global int *out) {
    int i = get_global_id(0);
    int left = a[i];
    int right = b[i]; //~ dead-computation
    out[i] = TIMES(left, right);
}

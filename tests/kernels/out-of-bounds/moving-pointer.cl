// A pointer walks off the end.
// run: --global 1 --arg in=1,2,3,4 --arg out=0
kernel void walk(global const int *in, global int *out) {
    int sum = 0;
#ifndef FIXED
    for (global const int *p = in; p <= in + 4; p++)
#else
    for (global const int *p = in; p != in + 4; p++)
#endif
        sum += *p; //~ out-of-bounds
    *out = sum;
}

// A `float` stops counting at 2^24.
// run: --global 1 --arg out=0
kernel void count(global float *out) {
#ifndef FIXED
    float x = 16777210;
#else
    double x = 16777210;
#endif
    while (x < 16777220) //~ no-progress
        x += 1;
    *out = x;
}

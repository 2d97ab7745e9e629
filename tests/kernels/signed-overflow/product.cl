// The product is widened too late.
// run: --global 2 --local 2 --arg in=3,100000 --arg out=zeros:2
// fix: --expect out=9,10000000000
// says: 100000 * 100000 = 10000000000
// snapshot
kernel void square(global const int *in, global long *out) {
    int value = in[get_global_id(0)];
#ifndef FIXED
    out[get_global_id(0)] = value * value; //~ signed-overflow
#else
    out[get_global_id(0)] = (long)value * value;
#endif
}

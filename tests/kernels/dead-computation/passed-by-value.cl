// A helper adds into its own copy.
// run: --global 2 --local 2 --arg in=1,2 --arg out=zeros:2
#ifndef FIXED
void add(int sum, int value) { sum += value; }
#else
#define add(sum, value) (sum += value)
#endif
kernel void total(global const int *in, global int *out) {
    int sum = 0;
    add(sum, in[get_global_id(0)]); //~ dead-computation
    out[get_global_id(0)] = sum;
}

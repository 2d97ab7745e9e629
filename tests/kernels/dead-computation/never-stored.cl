// The sum is never stored.
// run: --global 2 --local 2 --arg in=range:4 --arg out=zeros:2
kernel void total(global const int *in, global int *out) {
    int block[4], sum = 0;
    for (int k = 0; k < 4; k++)
        block[k] = in[k]; //~ dead-computation
    for (int k = 0; k < 4; k++)
        sum += block[k];
#ifdef FIXED
    out[get_global_id(0)] = sum;
#endif
}

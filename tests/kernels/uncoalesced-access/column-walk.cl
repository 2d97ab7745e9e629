// Neighbouring work-items read a row apart.
// run: --global 32 --local 32 --cost --profile nvidia --arg in=range:1024 --arg out=zeros:32
// snapshot
kernel void sums(global const float *in, global float *out) {
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < 32; k++)
#ifndef FIXED
        sum += in[i * 32 + k]; //~ uncoalesced-access
#else
        sum += in[k * 32 + i];
#endif
    out[i] = sum;
}

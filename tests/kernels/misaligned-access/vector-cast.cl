// A cast to `float4` one element into a buffer.
// run: --global 2 --local 2 --arg in=range:12 --arg out=zeros:2
// fix: --expect out=10,26
// says: vload4
// snapshot
kernel void quads(global const float *in, global float *out) {
    int i = get_global_id(0);
#ifndef FIXED
    float4 v = *(global const float4 *)(in + 4 * i + 1); //~ misaligned-access
#else
    float4 v = vload4(i, in + 1);
#endif
    out[i] = v.x + v.y + v.z + v.w;
}

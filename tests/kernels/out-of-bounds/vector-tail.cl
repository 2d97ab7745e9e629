// The last vector hangs over the end.
// run: --global 2 --local 2 --arg out=zeros:2
// bug: --arg in=range:6
// fix: --arg in=range:8
// snapshot
kernel void quads(global const float *in, global float *out) {
    int i = get_global_id(0);
    out[i] = dot(vload4(i, in), (float4)(1)); //~ out-of-bounds
}

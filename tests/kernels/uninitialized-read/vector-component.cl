// One component of a vector is never set.
// run: --global 1 --arg out=0
// snapshot
kernel void norm(global float *out) {
    float4 v;
    v.xyz = (float3)(1, 2, 3);
#ifdef FIXED
    v.w = 0;
#endif
    *out = dot(v, v); //~ uninitialized-read
}

kernel void vectors(global float *data, global float4 *points, global half *halves, float2 scale) {
    size_t i = get_global_id(0);
    float4 p = points[i] * (float4)(scale, 1, 2) + vload4(i, data), whole;
    int4 powers, mask = p > 0.5f;
    p.xy = fract(p, &whole).wz + frexp(p, &powers).lo;
    uchar16 bytes = as_uchar16(select(p, whole, mask));
    bytes.s01 = shuffle(bytes, (uchar2)(3, 17)) >> 1;
    float3 normal = normalize(cross(p.xyz, (float3)(1, 0, 0)));
    vstore_half_rtz(dot(normal, normal) + pown(p.w, 3), i, halves);
    points[i].odd = mask.even ? ldexp(scale, powers.hi) : convert_float2(bytes.lo.hi.even);
    if (any(mask)) printf("%5.2v4hlf %#x %s %c\n", p, convert_int_sat_rte(p.x), "text", 65);
}

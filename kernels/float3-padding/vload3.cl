// The squared distance of each point from the origin.
kernel void distances(global const float *points, global float *output)
{
    int i = get_global_id(0);
    float3 p = vload3(i, points);
    output[i] = p.x * p.x + p.y * p.y + p.z * p.z;
}

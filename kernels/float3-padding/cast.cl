// The squared distance of each point from the origin.
kernel void distances(global const float *points, global float *output)
{
    int i = get_global_id(0);
    float3 p = *(global const float3 *)(points + 3 * i);
    output[i] = p.x * p.x + p.y * p.y + p.z * p.z;
}

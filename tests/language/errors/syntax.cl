__kernel void smooth(__global float *values, int count) {
    int index = get_global_id(0)
    int half = count / 2;
    if (index < half {
        values[index] = 0;
    }
    values[index] = (values[index] + 1;
    for (int i = 0, i < count, i++)
        values[i] += 1f;
    if (index > 0);
        values[index] = 2;
    else
        values[index] = 3;
    float4 wide = float4(1, 2, 3, 4);
}

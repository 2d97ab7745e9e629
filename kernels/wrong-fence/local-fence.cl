#define GROUP 4

// Reverses each block of GROUP elements, by way of local memory.
kernel void mirror(global const int *input, global int *output)
{
    local int block[GROUP];
    int i = get_global_id(0);
    int lid = get_local_id(0);
    block[lid] = input[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    output[i] = block[GROUP - 1 - lid];
}

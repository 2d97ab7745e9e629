kernel void scale(global const int *input, global int *output, local int *scratch, int n) {
    size_t i = get_global_id(0);
    scratch[get_local_id(0)] = i < n ? input[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) output[i] = 2 * scratch[0];
}

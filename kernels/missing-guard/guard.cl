// output = 2 * input. One work-item for each of the n elements.
kernel void twice(global const int *input, global int *output, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        output[i] = 2 * input[i];
    }
}

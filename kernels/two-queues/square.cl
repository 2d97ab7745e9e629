// output = input * input. One work-item for each element.
kernel void square(global const int *input, global int *output)
{
    int i = get_global_id(0);
    output[i] = input[i] * input[i];
}

const int LIMIT = 4;

float first(float *values) {
    __local float spare[4];
    return values[0];
}

__kernel void fill(float *plain, __global const float *input, __constant float *weights,
                   __local int count, int length) {
    __local float tile[length];
    __local int total = 0;
    input[0] = first(input);
    weights[0] = 1;
    if (length > 0) {
        __local float inner[4];
    }
}

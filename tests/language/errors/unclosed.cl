__kernel void first(__global int *values) {
    for (int i = 0; i < 4; i++) {
        values[i] = i;
}

__kernel void second(__global int *values) {
    values[0] = 1;
}

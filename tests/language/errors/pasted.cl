__kernel void greet(__global int *values) {
    int index = get_global_id(0);
    values[index] = index – 1;
    printf(“done”);
}

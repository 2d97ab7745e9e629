// A helper is told a length that the private array lacks.
// run: --global 2 --local 2 --arg out=zeros:2
void fill(int *cells, int n) {
    for (int k = 0; k < n; k++)
        cells[k] = k; //~ out-of-bounds
}
kernel void two(global int *out) {
    int first[2], second[2] = {5, 6};
#ifndef FIXED
    fill(first, 3);
#else
    fill(first, 2);
#endif
    out[get_global_id(0)] = first[get_global_id(0)] + second[get_global_id(0)];
}

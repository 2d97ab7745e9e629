#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// Stores the sum only if the cell still holds what the sum was made from.
void add_atomically(volatile global double *cell, double amount)
{
    volatile global long *bits = (volatile global long *)cell;
    long seen = atom_add(bits, 0); // a plain first read would race
    long assumed;
    do {
        assumed = seen;
        double sum = as_double(assumed) + amount;
        seen = atom_cmpxchg(bits, assumed, as_long(sum));
    } while (seen != assumed);
}

// output = left * right. One work-item for each element of `left`.
kernel void matmul(global const double *left, global const double *right,
                   global double *output, int rows, int inner, int cols)
{
    int row = get_global_id(0);
    int k = get_global_id(1);
    double a = left[row * inner + k];
    for (int c = 0; c < cols; c++) {
        add_atomically(&output[row * cols + c], a * right[k * cols + c]);
    }
}

// A float is added through its bits.
// run: --global 8 --local 4 --arg sum=0 --expect sum=28
kernel void total(global float *sum) {
    volatile global int *bits = (volatile global int *)sum;
    int seen = 0, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(bits, expected, as_int(as_float(expected) + get_global_id(0)));
    } while (seen != expected);
}

// More work-items than data.
// run: --global 8 --local 4 --arg data=range:6 --arg n=6
// fix: --expect data=0,2,4,6,8,10
// says: the launch has 8 work-items for 6 elements
// snapshot
kernel void twice(global int *data, int n) {
    int i = get_global_id(0);
#ifdef FIXED
    if (i < n)
#endif
        data[i] *= 2; //~ out-of-bounds
}

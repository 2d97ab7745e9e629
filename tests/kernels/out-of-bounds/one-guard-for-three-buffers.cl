// One missing guard is one finding.
// run: --global 7 --local 7 --arg a=range:6 --arg b=range:6 --arg c=zeros:6 --arg n=6
// says: also overruns `b` and `c`
// snapshot
kernel void add(global const int *a, global const int *b, global int *c, int n) {
    int i = get_global_id(0);
#ifdef FIXED
    if (i >= n) return;
#endif
    int left = a[i]; //~ out-of-bounds
    c[i] = left + b[i];
}

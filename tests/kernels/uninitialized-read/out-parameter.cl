// A helper leaves its result unset on one path.
// run: --global 2 --local 2 --arg out=zeros:2
void halve(int value, int *result) {
    if (value % 2 == 0) *result = value / 2;
#ifdef FIXED
    else *result = -1;
#endif
}
kernel void halves(global int *out) {
    int result;
    halve(get_global_id(0), &result);
    out[get_global_id(0)] = result; //~ uninitialized-read
}

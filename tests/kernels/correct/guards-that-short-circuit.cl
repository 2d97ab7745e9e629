// `&&`, `||` and `?:` keep accesses and divisions from happening.
// run: --global 4 --local 4 --arg in=0,2,3 --arg out=zeros:4 --expect out=0,7,5,0
kernel void guarded(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = i < 3 && in[i] != 0 ? 12 / in[i] : 0;
    out[i] += !(i >= 3 || in[i] == 0);
}

// A read against a write is a race even when the value does not change.
// run: --global 4 --local 4 --arg data=zeros:4 --arg out=zeros:4
kernel void keep(global int *data, global int *out) {
    int i = get_global_id(0);
    out[i] = data[3 - i]; //~ data-race
#ifdef FIXED
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    data[i] = 0; //~ with
}

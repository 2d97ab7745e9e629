// The offset is a whole multiple of 2^56 bytes.
// run: --global 1 --arg data=1,2 --arg out=0
// bug: --arg far=18014398509481984
// fix: --arg far=1
kernel void peek(global const int *data, global int *out, long far) {
    *out = data[far]; //~ out-of-bounds
}

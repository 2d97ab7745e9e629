// A hash in signed arithmetic.
// run: --global 2 --local 2 --arg out=zeros:2
kernel void hash(global uint *out) {
#ifndef FIXED
    long state = get_global_id(0) + 1;
#else
    ulong state = get_global_id(0) + 1;
#endif
    for (int k = 0; k < 4; k++)
        state = state * 6364136223846793005L + 1; //~ signed-overflow
    out[get_global_id(0)] = state >> 33;
}

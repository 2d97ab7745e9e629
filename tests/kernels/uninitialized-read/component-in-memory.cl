// A vector is loaded whole, and its unwritten part is used.
// run: --global 1 --arg out=0
kernel void second(global float *out) {
    local float2 pairs[1];
    pairs[get_local_id(0)].x = 1;
    float2 pair = pairs[get_local_id(0)]; //~ uninitialized-read
#ifndef FIXED
    *out = pair.y;
#else
    *out = pair.x;
#endif
}

// A stride that stays at 1, with a barrier on every turn.
// run: --global 4 --local 4 --arg out=zeros:4 --max-steps 100000
kernel void halve(global int *out) {
#ifndef FIXED
    for (int step = 4; step > 0; step = (step + 1) / 2) //~ no-progress
#else
    for (int step = 4; step > 0; step /= 2)
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = 1;
}

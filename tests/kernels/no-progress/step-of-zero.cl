// Doubling from zero.
// run: --global 4 --local 4 --arg out=zeros:4
// says: never leaves this loop
// snapshot
kernel void steps(global int *out) {
#ifndef FIXED
    int step = 0;
#else
    int step = 1;
#endif
    while (step < 8) //~ no-progress
        step *= 2;
    out[get_global_id(0)] = step;
}

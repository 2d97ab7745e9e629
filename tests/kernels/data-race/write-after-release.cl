// The data is written after the flag that should publish it.
// run: --global 2 --local 2 --std CL2.0 --arg ready=0 --arg data=0 --arg out=0
// fix: --expect out=42
kernel void pass(global atomic_int *ready, global int *data, global int *out) {
    if (get_global_id(0) == 0) {
#ifdef FIXED
        *data = 42;
#endif
        atomic_store(ready, 1);
#ifndef FIXED
        *data = 42; //~ data-race
#endif
    } else {
        while (!atomic_load(ready)) {}
        *out = *data; //~ with
    }
}

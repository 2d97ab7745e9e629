// `volatile` does not make a flag atomic.
// run: --global 2 --local 2 --arg flag=0
kernel void signal(volatile global int *flag) {
#ifndef FIXED
    if (get_global_id(0) == 0) *flag = 1; //~ data-race
    else while (!*flag) {} //~ with
#else
    if (get_global_id(0) == 0) atomic_xchg(flag, 1);
    else while (!atomic_or(flag, 0)) {}
#endif
}

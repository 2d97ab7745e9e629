// Different bits of one word.
// run: --global 8 --local 8 --arg mask=0
// fix: --expect mask=255
// says: `atomic_or`
kernel void pack(global uint *mask) {
#ifndef FIXED
    *mask |= 1u << get_global_id(0); //~ data-race
#else
    atomic_or(mask, 1u << get_global_id(0));
#endif
}

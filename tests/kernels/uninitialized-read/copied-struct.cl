// An unwritten member is still unwritten in a copy.
// run: --global 1 --arg out=0
typedef struct { int set, unset; } Pair;
kernel void copy(global int *out) {
    Pair first;
    first.set = 1;
    Pair second = first;
#ifndef FIXED
    *out = second.unset; //~ uninitialized-read
#else
    *out = second.set;
#endif
}

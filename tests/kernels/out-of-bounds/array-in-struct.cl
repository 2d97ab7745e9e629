// An index passes a member, and lands in the next one.
// run: --global 1 --arg out=0
typedef struct { int values[2]; int count; } List;
kernel void push(global int *out) {
    List list = {{1, 2}, 2};
#ifndef FIXED
    list.values[list.count] = 9; //~ out-of-bounds
#else
    list.values[list.count - 1] = 9;
#endif
    *out = list.values[0] + list.count;
}

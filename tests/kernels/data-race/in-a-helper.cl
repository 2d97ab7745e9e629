// The update is in a helper, reached through a pointer.
// run: --global 4 --local 4 --arg out=zeros:4
void add(global int *cell, int amount) {
    *cell += amount; //~ data-race
}
kernel void spread(global int *out) {
#ifndef FIXED
    add(out + get_global_id(0) % 2, get_global_id(0) + 1);
#else
    add(out + get_global_id(0), get_global_id(0) + 1);
#endif
}

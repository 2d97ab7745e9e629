// Every group works on the first elements.
// run: --global 8 --local 4 --arg data=range:8
// says: `get_global_id` may be meant
kernel void twice(global int *data) {
#ifndef FIXED
    int i = get_local_id(0);
#else
    int i = get_global_id(0);
#endif
    data[i] = 2 * data[i] + 1; //~ data-race
}

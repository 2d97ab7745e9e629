// One barrier in the text, reached through two calls.
// run: --global 4 --local 4 --arg out=zeros:4
void meet(void) {
    barrier(CLK_GLOBAL_MEM_FENCE); //~ barrier-divergence
}
kernel void arms(global int *out) {
#ifndef FIXED
    if (get_local_id(0) < 2) {
#else
    if (get_group_id(0) < 2) {
#endif
        meet();
        out[get_global_id(0)] = 1;
    } else {
        out[get_global_id(0)] = 2;
        meet();
    }
}

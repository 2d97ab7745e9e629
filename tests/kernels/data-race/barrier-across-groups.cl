// A barrier does not order different work-groups.
// run: --global 8 --arg scratch=zeros:8 --arg out=zeros:8
// bug: --local 4
// fix: --local 8 --expect out=8,7,6,5,4,3,2,1
// says: no barrier orders different groups
// snapshot
kernel void swap(global int *scratch, global int *out) {
    int i = get_global_id(0);
    scratch[i] = i + 1; //~ data-race
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = scratch[7 - i]; //~ with
}

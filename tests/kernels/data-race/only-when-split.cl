// Right in one work-group, but the local size is left to the device.
// run: --global 8 --arg scratch=zeros:8 --arg out=zeros:8
// says: which a device may choose
#ifdef FIXED
__attribute__((reqd_work_group_size(8, 1, 1)))
#endif
kernel void swap(global int *scratch, global int *out) {
    int i = get_global_id(0);
    scratch[i] = i + 1; //~ data-race
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = scratch[7 - i]; //~ with
}

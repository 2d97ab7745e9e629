// The launch contradicts the kernel's attribute.
// run: --global 8 --arg out=zeros:8
// bug: --local 8
// fix: --local 4
// says: CL_INVALID_WORK_GROUP_SIZE
// snapshot
__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void fill(global int *out) { //~ invalid-launch
    out[get_global_id(0)] = 1;
}

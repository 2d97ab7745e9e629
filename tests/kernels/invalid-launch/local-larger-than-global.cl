// One row of three, in groups of 16 by 16.
// run: --global 1,3 --arg out=zeros:3
// bug: --local 16,16
// fix: --local 1,3
// says: CL_INVALID_WORK_GROUP_SIZE
// snapshot
kernel void fill(global int *out) { //~ invalid-launch
    out[get_global_id(1)] = 1;
}

// The local size does not divide the global one.
// run: --global 10 --local 4 --arg out=zeros:10
// fix: --std CL2.0
// says: CL_INVALID_WORK_GROUP_SIZE
// snapshot
kernel void fill(global int *out) { //~ invalid-launch
    out[get_global_id(0)] = 1;
}

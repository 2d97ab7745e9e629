// Each dimension fits, and their product does not.
// run: --global 32,32 --local 32,32 --arg out=zeros:1024
// bug: --profile wave64
// says: CL_INVALID_WORK_GROUP_SIZE
// snapshot
kernel void fill(global int *out) { //~ invalid-launch
    out[get_global_id(1) * 32 + get_global_id(0)] = 1;
}

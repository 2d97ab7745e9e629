// The language allows a short group, and the device does not.
// run: --global 10 --local 4 --std CL3.0 --arg out=zeros:10
// bug: --profile nvidia
// says: CL_INVALID_WORK_GROUP_SIZE
// snapshot
kernel void fill(global int *out) { //~ invalid-launch
    out[get_global_id(0)] = 1;
}

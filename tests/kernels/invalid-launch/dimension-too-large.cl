// The third dimension has a lower limit than the others.
// run: --global 1,1,128 --profile nvidia --arg out=zeros:128
// bug: --local 1,1,128
// fix: --local 1,1,64
// says: CL_INVALID_WORK_ITEM_SIZE
// snapshot
kernel void fill(global int *out) { //~ invalid-launch
    out[get_global_id(2)] = 1;
}

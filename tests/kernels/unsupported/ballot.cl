// Valid OpenCL that the simulator lacks never reads as clean.
// run: --global 8 --local 8 --arg out=zeros:8
// says: verdict: unchecked
// snapshot
kernel void vote(global uint *out) {
#ifndef FIXED
    out[get_global_id(0)] = sub_group_ballot(get_global_id(0) % 2).x; //~ unsupported
#else
    out[get_global_id(0)] = sub_group_reduce_add((uint)(get_global_id(0) % 2) << get_sub_group_local_id());
#endif
}

// The last lane of a sub-group of 32.
// run: --global 32 --local 32 --arg out=zeros:32
// fix: --sub-group-size 32
kernel void last(global int *out) {
    out[get_global_id(0)] = sub_group_broadcast((int)get_global_id(0), 31); //~ undefined-broadcast
}

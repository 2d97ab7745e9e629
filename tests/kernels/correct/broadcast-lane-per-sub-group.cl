// The lane differs between sub-groups, and not within one.
// run: --global 16 --local 16 --arg out=zeros:16 --expect out=0,0,0,0,0,0,0,0,9,9,9,9,9,9,9,9
kernel void pick(global int *out) {
    out[get_global_id(0)] = sub_group_broadcast((int)get_global_id(0), get_sub_group_id());
}

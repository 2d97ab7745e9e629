// The whole group stores its one result.
// run: --global 8 --local 4 --arg out=zeros:2 --expect out=7,8
kernel void result(global int *out) {
#ifdef FIXED
    if (get_local_id(0) == 0)
#endif
        out[get_group_id(0)] = get_group_id(0) + 7; //~ same-value-race
}

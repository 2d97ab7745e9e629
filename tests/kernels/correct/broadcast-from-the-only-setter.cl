// Only the source lane has a value to give.
// run: --global 8 --local 8 --arg next=5 --arg out=zeros:8 --expect out=5,6,7,8,9,10,11,12
kernel void reserve(global int *next, global int *out) {
    int base;
    if (get_sub_group_local_id() == 0) base = atomic_add(next, 8);
    out[get_global_id(0)] = sub_group_broadcast(base, 0) + get_sub_group_local_id();
}

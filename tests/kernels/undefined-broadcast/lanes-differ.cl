// Each lane names its neighbour.
// run: --global 8 --local 8 --arg out=zeros:8
// fix: --expect out=10,0,30,20,50,40,70,60
// snapshot
kernel void swap(global int *out) {
    int lane = get_sub_group_local_id();
#ifndef FIXED
    out[get_global_id(0)] = sub_group_broadcast(lane * 10, lane ^ 1); //~ undefined-broadcast
#else
    out[get_global_id(0)] = sub_group_shuffle(lane * 10, lane ^ 1);
#endif
}

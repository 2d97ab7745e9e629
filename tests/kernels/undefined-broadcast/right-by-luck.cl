// The undefined value is multiplied by zero.
// run: --global 4 --local 4 --arg out=zeros:4 --arg weight=0 --expect out=1,1,1,1
// bug: --arg lane=5
// fix: --arg lane=3
// says: verdict: right-by-luck
kernel void weigh(global int *out, int weight, int lane) {
    out[get_global_id(0)] = 1 + weight * sub_group_broadcast((int)get_global_id(0), lane); //~ undefined-broadcast
}

// The value from before the first lane is dropped.
// run: --global 8 --local 8 --arg out=zeros:8 --expect out=0,1,3,6,10,15,21,28
kernel void scan(global int *out) {
    int sum = get_global_id(0);
    for (uint gap = 1; gap < 8; gap *= 2) {
        int left = sub_group_shuffle_up(sum, gap);
        sum += get_sub_group_local_id() >= gap ? left : 0;
    }
    out[get_global_id(0)] = sum;
}

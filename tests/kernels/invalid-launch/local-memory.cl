// More local memory than the device has.
// run: --global 4 --local 4 --arg out=zeros:4
// bug: --arg tile=local:20000
// fix: --arg tile=local:4
// snapshot
kernel void fill(local int *tile, global int *out) { //~ invalid-launch
    tile[get_local_id(0)] = 1;
    out[get_global_id(0)] = tile[get_local_id(0)];
}

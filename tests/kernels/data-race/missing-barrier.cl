// A neighbour's local element is read with no barrier after its store.
// run: --global 8 --local 8 --arg data=range:8
// fix: --expect data=7,6,5,4,3,2,1,0
// snapshot
kernel void reverse(global int *data) {
    local int tile[8];
    int i = get_local_id(0);
    tile[i] = data[i]; //~ data-race
#ifdef FIXED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    data[i] = tile[7 - i]; //~ with
}

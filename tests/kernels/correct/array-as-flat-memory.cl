// A pointer to a whole two-dimensional array walks all of it.
// run: --global 4 --local 4 --arg out=zeros:4 --expect out=0,2,1,3
kernel void flip(global int *out) {
    local int tile[2][2];
    ((local int *)tile)[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = tile[get_local_id(0) % 2][get_local_id(0) / 2];
}

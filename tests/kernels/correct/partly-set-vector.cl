// A vector with unwritten components is copied, and they are never used.
// run: --global 2 --local 2 --arg out=zeros:2 --expect out=3,2
kernel void pairs(global int *out) {
    local int4 shared[2];
    int4 mine;
    mine.x = get_local_id(0);
    mine.z = 2;
    shared[get_local_id(0)] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    int4 other = shared[1 - get_local_id(0)];
    out[get_local_id(0)] = other.x + other.z;
}

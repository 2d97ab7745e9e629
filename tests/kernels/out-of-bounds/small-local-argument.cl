// The host gives too little local memory.
// run: --global 8 --local 8 --arg out=zeros:8
// bug: --arg tile=local:4
// fix: --arg tile=local:8
kernel void stage(local int *tile, global int *out) {
    tile[get_local_id(0)] = 1; //~ out-of-bounds
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[0];
}

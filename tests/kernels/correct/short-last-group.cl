// A barrier and a reduction in a remainder group.
// run: --global 6 --local 4 --std CL2.0 --arg out=zeros:6 --expect out=7,6,5,4,7,6
kernel void mirror(global int *out) {
    local int tile[4];
    tile[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)] + work_group_reduce_add(1);
}

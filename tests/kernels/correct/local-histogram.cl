// Plain, atomic and plain phases, with barriers between them.
// run: --global 8 --local 4 --arg data=0,1,2,3,0,1,1,1 --arg bins=zeros:4 --expect bins=2,4,1,1
kernel void histogram(global const int *data, global int *bins) {
    local int counts[4];
    counts[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[data[get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
}

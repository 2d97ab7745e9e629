// A `float3` is copied through memory with its padding unwritten.
// run: --global 2 --local 2 --arg out=zeros:2 --expect out=14,14
kernel void norm(global float *out) {
    local float3 shared[2];
    shared[get_local_id(0)].x = 1;
    shared[get_local_id(0)].yz = (float2)(2, 3);
    barrier(CLK_LOCAL_MEM_FENCE);
    float3 v = shared[1 - get_local_id(0)];
    out[get_local_id(0)] = dot(v, v);
}

// Half of a sub-group reaches its barrier.
// run: --global 16 --local 16 --arg out=zeros:16
// bug: --arg n=12
// fix: --arg n=8
// snapshot
kernel void part(global int *out, int n) {
    if (get_local_id(0) < n)
        sub_group_barrier(CLK_LOCAL_MEM_FENCE); //~ barrier-divergence
    out[get_global_id(0)] = 1;
}

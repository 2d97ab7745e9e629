// The flags depend on the work-item.
// run: --global 4 --local 4 --arg out=zeros:4
// says: different arguments
// snapshot
kernel void flags(global int *out) {
#ifndef FIXED
    int odd = get_local_id(0) % 2;
#else
    int odd = get_group_id(0) % 2;
#endif
    barrier(odd ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); //~ barrier-divergence
    out[get_global_id(0)] = 1;
}

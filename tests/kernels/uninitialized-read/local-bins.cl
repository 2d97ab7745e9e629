// Local memory does not start as zeros.
// run: --global 4 --local 4 --arg data=0,1,1,3 --arg out=zeros:4
// fix: --expect out=1,2,0,1
// snapshot
kernel void histogram(global const int *data, global int *out) {
    local int bins[4];
    int i = get_local_id(0);
#ifdef FIXED
    bins[i] = 0;
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[data[i]]); //~ uninitialized-read
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = bins[i];
}

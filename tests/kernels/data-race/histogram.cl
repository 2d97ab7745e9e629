// The bin depends on the data.
// run: --global 8 --local 4 --arg data=0,1,2,3,0,1,1,1 --arg bins=zeros:4
// fix: --expect bins=2,4,1,1
kernel void histogram(global const uchar *data, global int *bins) {
#ifndef FIXED
    bins[data[get_global_id(0)]]++; //~ data-race
#else
    atomic_inc(&bins[data[get_global_id(0)]]);
#endif
}

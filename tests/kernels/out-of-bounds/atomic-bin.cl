// The largest value falls one past the last bin.
// run: --global 4 --local 4 --arg data=0,30,70,100 --arg bins=zeros:10
kernel void histogram(global const int *data, global int *bins) {
#ifndef FIXED
    atomic_inc(&bins[data[get_global_id(0)] / 10]); //~ out-of-bounds
#else
    atomic_inc(&bins[min(data[get_global_id(0)] / 10, 9)]);
#endif
}

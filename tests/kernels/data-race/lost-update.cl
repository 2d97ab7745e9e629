// Every work-item adds into one cell.
// run: --global 4 --local 4 --arg values=1,2,3,4 --arg sum=0
// fix: --expect sum=10
// says: work-item 0 reads 0, adds 1, writes 1
// snapshot
kernel void total(global const int *values, global int *sum) {
#ifndef FIXED
    sum[0] += values[get_global_id(0)]; //~ data-race
#else
    atomic_add(sum, values[get_global_id(0)]);
#endif
}

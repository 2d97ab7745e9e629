// One work-item meets a `continue` before the step.
// run: --global 4 --local 4 --arg data=1,1,0,1 --arg out=zeros:4
// says: work-item 2
kernel void count(global const int *data, global int *out) {
    int k = 0;
    while (k < 3) { //~ no-progress
#ifndef FIXED
        if (data[get_global_id(0)] == 0) continue;
#else
        if (data[get_global_id(0)] == 0) break;
#endif
        k++;
    }
    out[get_global_id(0)] = k;
}

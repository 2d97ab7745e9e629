// Each group reduces its own part of a buffer in place.
// run: --global 8 --local 4 --arg data=range:8 --expect data=6,1,5,3,22,5,13,7
kernel void reduce(global int *data) {
    global int *part = data + get_group_id(0) * get_local_size(0);
    for (int step = 1, i = get_local_id(0); step < get_local_size(0); step *= 2) {
        if (i % (2 * step) == 0) part[i] += part[i + step];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

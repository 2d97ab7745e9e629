// Order passes from one work-item to the next, and so from the first to the last.
// run: --global 4 --local 4 --std CL2.0 --arg ready=zeros:4 --arg data=uninit:4 --expect data=1,2,3,4
kernel void chain(global atomic_int *ready, global int *data) {
    int i = get_global_id(0);
    if (i > 0)
        while (!atomic_load(&ready[i - 1])) {}
    data[i] = i == 0 ? 1 : data[0] + data[i - 1];
    atomic_store(&ready[i], 1);
}

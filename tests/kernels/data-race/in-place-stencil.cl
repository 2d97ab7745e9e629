// A stencil writes the buffer that its neighbours read.
// run: --global 6 --local 6 --arg data=1,4,9,16,25,36,49,64 --arg out=zeros:8
// says: write the results to a second buffer
// snapshot
kernel void blur(global int *data, global int *out) {
    int i = get_global_id(0) + 1;
#ifndef FIXED
    data[i] = data[i - 1] + data[i + 1]; //~ data-race
#else
    out[i] = data[i - 1] + data[i + 1];
#endif
}

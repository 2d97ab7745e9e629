// A variable is used only where it was set.
// run: --global 4 --local 4 --arg out=zeros:4 --expect out=0,1,0,9
kernel void odd(global int *out) {
    int i = get_global_id(0), square;
    if (i % 2) square = i * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = i % 2 ? square : 0;
}

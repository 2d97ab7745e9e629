// Two local arrays swap roles through pointers.
// run: --global 8 --local 8 --arg data=range:8 --expect data=0,1,3,6,10,15,21,28
kernel void scan(global int *data) {
    local int first[8], second[8];
    local int *from = first, *to = second;
    int i = get_local_id(0);
    from[i] = data[i];
    for (int step = 1; step < 8; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[i] = from[i] + (i >= step ? from[i - step] : 0);
        local int *spare = from;
        from = to;
        to = spare;
    }
    data[i] = from[i];
}

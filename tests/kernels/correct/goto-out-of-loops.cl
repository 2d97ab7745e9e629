// Work-items leave nested loops at different times, and meet at a barrier.
// run: --global 4 --local 4 --arg out=zeros:4 --expect out=11,10,1,0
kernel void find(global int *out) {
    local int found[4];
    for (int a = 0; a < 2; a++)
        for (int b = 0; b < 2; b++)
            if (a * 2 + b == get_local_id(0)) {
                found[get_local_id(0)] = a * 10 + b;
                goto done;
            }
done:
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = found[3 - get_local_id(0)];
}

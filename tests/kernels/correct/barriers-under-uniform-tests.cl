// Groups differ, and each agrees within itself.
// run: --global 12 --local 4 --arg out=zeros:12 --expect out=0,0,0,0,1,1,1,1,2,2,2,2
kernel void uneven(global int *out) {
    if (get_group_id(0) == 0) return;
    for (int turn = 0; turn < get_global_id(0) / 4; turn++) {
        out[get_global_id(0) ^ turn] += 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// One work-item finds its answer and leaves the loop.
// run: --global 4 --local 4 --arg data=1,1,0,1 --arg out=zeros:4
kernel void search(global const int *data, global int *out) {
    for (int turn = 0; turn < 3; turn++) {
#ifndef FIXED
        if (data[get_local_id(0)] == 0 && turn == 1) break;
#else
        if (data[2] == 0 && turn == 1) break;
#endif
        out[get_local_id(0)] += 1;
        barrier(CLK_GLOBAL_MEM_FENCE); //~ barrier-divergence
    }
}

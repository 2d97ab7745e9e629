// Each reaches the barrier once, on a turn of its own.
// run: --global 4 --local 4 --arg out=zeros:4
// says: different turns
// snapshot
kernel void turns(global int *out) {
    int i = get_local_id(0);
    for (int turn = 0; turn < 2; turn++)
#ifndef FIXED
        if (turn == i % 2)
#else
        if (turn == 1)
#endif
            barrier(CLK_GLOBAL_MEM_FENCE); //~ barrier-divergence
    out[i] = i;
}

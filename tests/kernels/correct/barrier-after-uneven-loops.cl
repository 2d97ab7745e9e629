// Work-items take different turns of an inner loop, and all meet after it.
// run: --global 4 --local 4 --arg out=zeros:4 --expect out=3,3,3,3
kernel void uneven(global int *out) {
    int i = get_local_id(0);
    for (int turn = 0; turn < 2; turn++) {
        for (int k = 0;; k++) {
            if (k == i) break;
            if (k > 5) continue;
            out[turn ? 3 - i : i]++;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// The lower of each pair swaps both.
// run: --global 8 --local 8 --arg data=5,2,7,0,3,6,1,4 --expect data=range:8
kernel void sort(global int *data) {
    int i = get_local_id(0);
    for (int run = 2; run <= 8; run *= 2)
        for (int gap = run / 2; gap > 0; gap /= 2) {
            int other = i ^ gap;
            if (other > i && (data[i] > data[other]) == ((i & run) == 0)) {
                int kept = data[i];
                data[i] = data[other];
                data[other] = kept;
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
}

// Loads that reach an output through a branch, an index, a loop bound or `printf`.
// run: --global 1 --arg in=1,0,2,7 --arg out=0,0 --expect out=5,2
kernel void steer(global const int *in, global int *out) {
    if (in[0] == 0) return;
    out[in[1]] = 5;
    int turns = 0;
    while (turns < in[2]) turns++;
    out[1] = turns;
    printf("%d\n", in[3]);
}

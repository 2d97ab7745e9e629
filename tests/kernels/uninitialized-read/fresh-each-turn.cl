// A variable in a loop does not keep the last turn's value.
// run: --global 1 --arg out=zeros:2
kernel void carry(global int *out) {
#ifdef FIXED
    int last;
#endif
    for (int k = 0; k < 2; k++) {
#ifndef FIXED
        int last;
#endif
        if (k == 0) last = 5;
        out[k] = last; //~ uninitialized-read
    }
}

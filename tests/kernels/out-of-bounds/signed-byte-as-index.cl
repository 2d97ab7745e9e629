// A histogram of text that is not ASCII.
// run: --global 2 --arg text=104,-61 --arg bins=zeros:256
// says: a `char` is signed
kernel void count(global const char *text, global int *bins) {
#ifndef FIXED
    atomic_inc(&bins[text[get_global_id(0)]]); //~ out-of-bounds
#else
    atomic_inc(&bins[(uchar)text[get_global_id(0)]]);
#endif
}

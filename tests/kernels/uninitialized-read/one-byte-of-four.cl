// Only one byte of a word is written.
// run: --global 1 --arg word=uninit:1 --arg out=0
kernel void widen(global uint *word, global uint *out) {
#ifndef FIXED
    *(global uchar *)word = 1;
#else
    *word = 1;
#endif
    *out = *word + 1; //~ uninitialized-read
}

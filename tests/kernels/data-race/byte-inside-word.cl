// One work-item writes a byte of the word that another reads.
// run: --global 2 --local 2 --arg words=0,0 --arg out=0
kernel void poke(global uint *words, global uint *out) {
    if (get_global_id(0) == 0)
#ifndef FIXED
        ((global uchar *)words)[3] = 1; //~ data-race
#else
        ((global uchar *)words)[4] = 1;
#endif
    else
        *out = words[0]; //~ with
}

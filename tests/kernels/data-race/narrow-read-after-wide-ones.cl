// Reads of a whole word before a barrier do not stand for a read of its half after it.
// run: --global 4 --local 4 --arg words=0 --arg out=zeros:4
kernel void half_word(global uint *words, global uint *out) {
    int i = get_global_id(0);
    out[i] = *words;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (i == 0) out[i] = *(global ushort *)words; //~ data-race
#ifdef FIXED
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    if (i == 1) *words = 7; //~ with
}

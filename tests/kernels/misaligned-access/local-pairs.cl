// A `long` across two local `int`s.
// run: --global 1 --arg out=0
// bug: --arg at=1
// fix: --arg at=2
kernel void pairs(global long *out, int at) {
    local int words[4] __attribute__((aligned(8)));
    for (int k = 0; k < 4; k++) words[k] = k;
    *out = *(local long *)(words + at); //~ misaligned-access
}

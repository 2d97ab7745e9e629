// An atomic in the middle of a word.
// run: --global 2 --local 2 --arg halves=zeros:4
// bug: --arg at=1
// fix: --arg at=2
kernel void count(global short *halves, int at) {
    atomic_inc((global int *)(halves + at)); //~ misaligned-access
}

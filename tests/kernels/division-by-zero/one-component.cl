// One component of a vector divisor is zero.
// run: --global 1 --arg out=zeros:1
// bug: --arg by=1,2,0,4
// fix: --arg by=1,2,3,4
kernel void scale(global int4 *out, int4 by) {
    *out = (int4)(12) / by; //~ division-by-zero
}

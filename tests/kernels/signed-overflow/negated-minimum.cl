// The smallest `int` has no opposite.
// run: --global 1 --arg out=0
// bug: --arg value=-2147483648
// fix: --arg value=-2147483647
kernel void negate(global int *out, int value) {
    *out = -value; //~ signed-overflow
}

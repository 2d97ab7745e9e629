// Two `ushort`s multiply as `int`s.
// run: --global 1 --arg out=0 --arg value=65535
kernel void square(global uint *out, ushort value) {
#ifndef FIXED
    *out = value * value; //~ signed-overflow
#else
    *out = (uint)value * value;
#endif
}

// Wrapping, narrowing and saturating that the language defines.
// run: --global 1 --arg big=2147483647 --arg out=zeros:7
// run: --expect out=-2,-128,2147483647,2,1,-2147483648,-2147483648
kernel void edges(global int *out, int big) {
    char small = 127;
    small++;
    out[0] = (uint)big * 2u;
    out[1] = small;
    out[2] = add_sat(big, big);
    out[3] = 1 << (big - 2147483614);
    out[4] = isinf(1.0f / (big - big));
    out[5] = big;
    atomic_inc(&out[5]);
    out[6] = 1 << (big & 31);
}

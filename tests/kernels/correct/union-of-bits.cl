// A union is written as one type and read as another.
// run: --global 1 --arg out=0 --expect out=1065353216
kernel void bits(global uint *out) {
    union { float real; uint bits; ulong wide; } value;
    value.real = 1;
    *out = value.bits;
}

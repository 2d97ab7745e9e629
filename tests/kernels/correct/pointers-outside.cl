// Pointers leave their buffer, and are back inside before they are used.
// run: --global 4 --local 4 --arg in=1,2,3,4 --arg out=zeros:4 --expect out=4,3,2,1
kernel void mirror(global const int *in, global int *out) {
    global const int *end = &in[4];
    global int *from_one = out - 1;
    int i = get_global_id(0) + 1;
    from_one[i] = end[-i];
}

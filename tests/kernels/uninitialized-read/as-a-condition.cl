// The unwritten value only decides a branch.
// run: --global 2 --local 2 --arg out=zeros:2
// bug: --arg flags=uninit:2
// fix: --arg flags=0,1
kernel void pick(global const int *flags, global int *out) {
    if (flags[get_global_id(0)]) //~ uninitialized-read
        out[get_global_id(0)] = 1;
}

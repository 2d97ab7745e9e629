// An `int` is stored at an odd byte.
// run: --global 2 --local 2 --arg bytes=zeros:16
// bug: --arg stride=5
// fix: --arg stride=8
kernel void records(global uchar *bytes, int stride) {
    *(global int *)(bytes + get_global_id(0) * stride) = 1; //~ misaligned-access
}

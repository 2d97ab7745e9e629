// Different groups store the bytes of one word.
// run: --global 8 --local 1 --arg out=uninit:8 --expect out=range:8
kernel void fill(global uchar *out) {
    out[get_global_id(0)] = get_global_id(0);
}

// Pixels of three bytes, read through a pointer to vectors.
// run: --global 4 --arg rgb=range:12 --arg green=zeros:4
// fix: --expect green=1,4,7,10
// says: a vector of 3 takes the room of 4
kernel void channel(global const uchar *rgb, global uchar *green) {
    int i = get_global_id(0);
#ifndef FIXED
    uchar3 pixel = ((global const uchar3 *)rgb)[i]; //~ out-of-bounds
#else
    uchar3 pixel = vload3(i, rgb);
#endif
    green[i] = pixel.y;
}

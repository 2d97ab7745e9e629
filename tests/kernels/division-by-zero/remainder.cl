// `%` by the work-item's ID.
// run: --global 4 --local 4 --arg out=zeros:4
kernel void rest(global ulong *out) {
#ifndef FIXED
    out[get_global_id(0)] = 10 % get_global_id(0); //~ division-by-zero
#else
    out[get_global_id(0)] = 10 % (get_global_id(0) + 1);
#endif
}

// A `local` scalar is used as if it were private.
// run: --global 4 --local 4 --arg data=1,2,3,4
// says: declare it without `local`
// fix: --expect data=1,4,9,16
kernel void square(global int *data) {
#ifndef FIXED
    local int value;
#else
    int value;
#endif
    value = data[get_global_id(0)]; //~ data-race
    data[get_global_id(0)] = value * value;
}

// The zero that an unwritten index gives is not also a race.
// run: --global 4 --local 4 --arg out=zeros:4
// bug: --arg slots=uninit:4
// fix: --arg slots=3,2,1,0
kernel void scatter(global const int *slots, global int *out) {
    int slot = slots[get_global_id(0)]; //~ uninitialized-read
    out[slot] = get_global_id(0);
}

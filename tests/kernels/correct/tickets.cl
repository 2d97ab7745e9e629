// An atomic counter hands each work-item a slot of its own.
// run: --global 8 --local 4 --arg next=0 --arg out=uninit:8 --expect out=range:8
kernel void append(global int *next, global int *out) {
    int slot = atomic_inc(next);
    out[slot] = slot;
}

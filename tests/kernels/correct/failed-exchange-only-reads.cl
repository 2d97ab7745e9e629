// A compare-exchange that fails does not race with a plain read.
// run: --global 4 --local 2 --arg cell=5 --arg out=zeros:4 --expect out=10,10,10,10
kernel void peek(global int *cell, global int *out) {
    out[get_global_id(0)] = *cell + atomic_cmpxchg(cell, 0, 1);
}

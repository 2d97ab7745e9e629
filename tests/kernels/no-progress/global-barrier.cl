// Groups wait for each other at a counter.
// run: --local 2 --arg arrived=0
// bug: --global 8
// fix: --global 2
// says: not started
// snapshot
kernel void meet(global int *arrived) {
    if (get_local_id(0) == 0) {
        atomic_inc(arrived);
        while (atomic_add(arrived, 0) < get_num_groups(0)) {} //~ no-progress
    }
}

// A compaction reads its slot plainly, and then counts atomically. The count loses no update.
// run: --global 2 --local 2 --arg slots=zeros:2 --arg count=0
// says: goes first, it reads the old value, 0
// says: let one atomic do both
kernel void take(global int *slots, global int *count) {
#ifndef FIXED
    slots[get_global_id(0)] = *count; //~ with
    atomic_inc(count); //~ data-race
#else
    slots[get_global_id(0)] = atomic_inc(count);
#endif
}

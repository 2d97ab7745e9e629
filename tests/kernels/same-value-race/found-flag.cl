// Several work-items set one flag.
// run: --global 8 --local 4 --arg data=0,3,0,3,3,0,0,3 --arg found=0 --expect found=1
// snapshot
kernel void search(global const int *data, global int *found) {
    if (data[get_global_id(0)] == 3)
#ifndef FIXED
        *found = 1; //~ same-value-race
#else
        atomic_xchg(found, 1);
#endif
}

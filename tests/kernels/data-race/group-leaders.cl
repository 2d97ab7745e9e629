// One work-item of each group adds into the total.
// run: --global 16 --local 4 --arg total=0
// fix: --expect total=10
kernel void leaders(global int *total) {
    if (get_local_id(0) == 0)
#ifndef FIXED
        *total += get_group_id(0) + 1; //~ data-race
#else
        atomic_add(total, get_group_id(0) + 1);
#endif
}

// Work-items take jobs until none is left.
// run: --global 4 --local 2 --arg next=0 --arg jobs=range:6 --expect jobs=0,2,4,6,8,10
kernel void work(global int *next, global int *jobs) {
    for (int job = atomic_inc(next); job < 6; job = atomic_inc(next))
        jobs[job] *= 2;
}

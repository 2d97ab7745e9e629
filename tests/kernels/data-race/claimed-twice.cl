// A breadth-first search tests a vertex and marks it in two steps. No update is lost, and no barrier helps.
// run: --global 2 --local 2 --arg edges=3,3 --arg depth=0,1,1,-1
// says: goes first, it reads the old value, -1
// says: make the two steps one atomic
kernel void visit(global const int *edges, global int *depth) {
    int next = edges[get_global_id(0)];
#ifndef FIXED
    if (depth[next] == -1) //~ with
        depth[next] = 2; //~ data-race
#else
    atomic_cmpxchg(&depth[next], -1, 2);
#endif
}

// A column index passes its row, and stays inside the array.
// run: --global 1 --arg out=0
// says: still inside `grid`
// snapshot
kernel void corner(global int *out) {
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
#ifndef FIXED
    int column = 3 + get_global_id(0);
#else
    int column = 2 + get_global_id(0);
#endif
    *out = grid[0][column]; //~ out-of-bounds
}

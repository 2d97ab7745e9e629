// No variable changes from turn to turn, yet the loop ends.
// run: --global 2 --local 2 --arg cells=0,0 --expect cells=3000,3000
kernel void count(global int *cells) {
    while (cells[get_global_id(0)] < 3000)
        cells[get_global_id(0)]++;
}

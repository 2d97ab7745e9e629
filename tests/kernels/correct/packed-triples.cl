// `vload3` and `vstore3` touch three elements, not four.
// run: --global 2 --local 2 --arg data=range:6 --expect data=2,1,0,5,4,3
kernel void flip(global float *data) {
    vstore3(vload3(get_global_id(0), data).zyx, get_global_id(0), data);
}

// A whole sub-group stays out of a work-group's scan.
// run: --global 16 --local 16 --std CL2.0 --arg out=zeros:16
// bug: --arg n=8
// fix: --arg n=16
kernel void scan(global int *out, int n) {
    if (get_local_id(0) < n)
        out[get_global_id(0)] = work_group_scan_inclusive_add(1); //~ divergent-collective
}

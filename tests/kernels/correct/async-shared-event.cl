// Two copies share an event, and one is strided.
// run: --global 4 --local 2 --arg in=range:8 --arg out=uninit:4 --expect out=1,5,9,13
kernel void pairs(global const int *in, global int *out) {
    local int even[2], odd[2];
    global const int *part = in + 4 * get_group_id(0);
    event_t copied = async_work_group_strided_copy(even, part, 2, 2, 0);
    async_work_group_strided_copy(odd, part + 1, 2, 2, copied);
    wait_group_events(1, &copied);
    even[get_local_id(0)] += odd[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    copied = async_work_group_copy(out + 2 * get_group_id(0), even, 2, 0);
    wait_group_events(1, &copied);
}

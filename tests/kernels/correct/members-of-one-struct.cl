// Each work-item stores one member of a shared struct.
// run: --global 3 --local 3 --arg out=zeros:3 --expect out=6,6,6
typedef struct { char tag; short count; int total; } Record;
kernel void fill(global int *out) {
    local Record record;
    if (get_local_id(0) == 0) record.tag = 1;
    if (get_local_id(0) == 1) record.count = 2;
    if (get_local_id(0) == 2) record.total = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    Record mine = record;
    out[get_local_id(0)] = mine.tag + mine.count + mine.total;
}

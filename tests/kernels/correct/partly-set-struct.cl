// A struct with an unwritten member is passed, returned and stored.
// run: --global 2 --local 2 --arg out=zeros:2 --expect out=-1,5
typedef struct { bool found; float distance; int rest[2]; } Hit;
Hit trace(int i) {
    Hit hit;
    hit.found = i == 0;
    if (hit.found) hit.distance = 5;
    return hit;
}
float shade(Hit hit) { return hit.found ? hit.distance : -1; }
kernel void render(global float *out) {
    local Hit hits[2];
    hits[get_local_id(0)] = trace(get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = shade(hits[1 - get_local_id(0)]);
}

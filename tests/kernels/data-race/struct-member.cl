// A whole struct is copied while another work-item sets a member.
// run: --global 2 --local 2 --arg out=zeros:2
typedef struct { int id; float mass; } Body;
kernel void copy(global float *out) {
    local Body body;
    if (get_local_id(0) == 0) body = (Body){1, 2.0f};
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) body.mass = 3.0f; //~ data-race
#ifdef FIXED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    Body mine = body; //~ with
    out[get_local_id(0)] = mine.mass + mine.id;
}

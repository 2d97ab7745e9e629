// Local bytes are stored singly, and read as words.
// run: --global 8 --local 8 --arg out=zeros:2 --expect out=50462976,117835012
kernel void pack(global uint *out) {
    local uint words[2];
    ((local uchar *)words)[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 2) out[get_local_id(0)] = words[get_local_id(0)];
}

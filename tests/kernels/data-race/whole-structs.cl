// Whole structs pass through local memory with no barrier between the copies.
// run: --global 16 --local 8
typedef struct { float x, y, mass; } Body;

kernel void reverse(global const Body *in, global Body *out) {
    local Body tile[8];
    size_t l = get_local_id(0);
    tile[l] = in[get_global_id(0)]; //~ with
#ifdef FIXED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    out[get_global_id(0)] = tile[7 - l]; //~ data-race
}

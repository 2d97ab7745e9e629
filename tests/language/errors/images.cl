__constant sampler_t NEAREST = CLK_FILTER_NEAREST;

__kernel void copy(__read_only image2d_t from, __write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, NEAREST, at));
}

typedef struct { float mass; } Body;

float weigh(Body body, float scale) {
    return;
}

__kernel int step_all(__global Body *bodies, __global float *grid, float4 pull, size_t count) {
    float ratio = pull.x % 2;
    grid[ratio] = 0;
    grid[1][2] = 0;
    grid + 4 = 0;
    bodies.mass = weigh(bodies[0]);
    pull = pull * 0.5;
    int4 rounded = pull;
    if (pull > 0)
        pull.xy = (float2)(1, 2, 3);
    if (count % 2 = 0)
        break;
}

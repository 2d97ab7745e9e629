struct Point { float x, y; float weight; };

__kernel void scale(__global flaot *values, __global struct Point *points, int count) {
    int index = get_global_id(0);
    Point origin;
    if (indx < count)
        values[indx] = sqrtf(points[index].weight) * FACTOR;
    for (int step = 0; step < 4; step++) {}
    barrier(CLK_LOCAL_MEM_FENSE);
    points[index].x = points[index].wieght + twice(count);
    count = twice(count);
}

int twice(int value) { return 2 * value; }

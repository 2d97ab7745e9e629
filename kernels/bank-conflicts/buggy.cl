#define TILE 32

// Adds up each row of a TILE by TILE matrix. One work-item for each row.
kernel void row_sums(global const int *matrix, global int *output)
{
    local int tile[TILE][TILE];
    int lid = get_local_id(0);
    for (int row = 0; row < TILE; row++) {
        tile[row][lid] = matrix[row * TILE + lid];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int col = 0; col < TILE; col++) {
        sum += tile[lid][col];
    }
    output[lid] = sum;
}

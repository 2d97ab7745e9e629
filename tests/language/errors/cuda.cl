__global__ void total(__global const int *values, __global int *sum) {
    __shared__ int partial[64];
    int own = threadIdx.x;
    partial[own] = values[blockIdx.x * 64 + threadIdx.x];
    __syncthreads();
    atomicAdd(sum, partial[own]);
    float2 pair = make_float2(0, 0);
}

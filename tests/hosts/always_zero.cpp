// A 1x3 times 3x1 product with four faults, each hiding the next. The argument says how many of
// them have been mended.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <iostream>

static const char *SOURCE = R"(
kernel void multiply(global const float *A, global const float *B,
                     global float *C, int inner, int columns) {
    int row = get_global_id(0), column = get_global_id(1);
#if MENDED < 3
    for (int k = 0; k < columns; k++)
        C[column * inner + row] += A[row * inner + k] * B[k * columns];
#else
#if MENDED > 3
    C[row * columns + column] = 0;
#endif
    for (int k = 0; k < inner; k++)
        C[row * columns + column] += A[row * inner + k] * B[k * columns + column];
#endif
})";

int main(int, char **argv) {
    const int mended = std::stoi(argv[1]), rows = 1, inner = 3, columns = 1;
    cl::Context context(CL_DEVICE_TYPE_GPU);
    cl::CommandQueue queue(context);
    cl::Program program(context, SOURCE);
    program.build(("-DMENDED=" + std::to_string(mended)).c_str());

    float a[rows * inner] = {1, 2, 3}, b[inner * columns] = {4, 5, 6}, c[rows * columns] = {};
    cl::Buffer A(context, CL_MEM_READ_ONLY, sizeof a), B(context, CL_MEM_READ_ONLY, sizeof b);
    cl::Buffer C(context, CL_MEM_READ_WRITE, sizeof c);
    queue.enqueueWriteBuffer(A, CL_TRUE, 0, sizeof a, a);
    queue.enqueueWriteBuffer(mended < 2 ? A : B, CL_TRUE, 0, sizeof b, b);

    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, int, int> multiply(program, "multiply");
    cl::NDRange global(rows, mended < 3 ? inner : columns);
    cl::NDRange local = mended < 1 ? cl::NDRange(16, 16) : cl::NullRange;
    multiply(cl::EnqueueArgs(queue, global, local), A, B, C, inner, columns);
    queue.enqueueReadBuffer(C, CL_TRUE, 0, sizeof c, c);
    std::cout << c[0] << "\n";
}

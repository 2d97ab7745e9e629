/* An OpenCL library that passes every call on to the real one, but for the fault that the
 * environment variable UNRULY names. With "gpu" it only claims that each device is a GPU. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

static int is(const char *fault)
{
    return strcmp(getenv("UNRULY"), fault) == 0;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *needed)
{
    if (is("crash-listing"))
        abort();
    cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, needed);
    if (is("gpu") && name == CL_DEVICE_TYPE && value)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    return status;
}

cl_int clFinish(cl_command_queue queue)
{
    if (is("crash"))
        abort();
    if (is("hang")) {
        FILE *file = fopen("worker.new", "w");
        fprintf(file, "%d", (int)getpid());
        fclose(file);
        rename("worker.new", "worker.pid");
        sleep(300);
    }
    return REAL(clFinish)(queue);
}

cl_int clFlush(cl_command_queue queue)
{
    return is("fail") ? CL_OUT_OF_RESOURCES : REAL(clFlush)(queue);
}

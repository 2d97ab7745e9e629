/* An OpenCL library that passes every call on to the real one, but for the fault that the
 * environment variable UNRULY names. With "gpu" it only claims that each device is a GPU,
 * and with "late" it only starts no non-blocking read before the host waits for something. */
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

static cl_event gate;

static void open_gate(void)
{
    if (gate)
        clSetUserEventStatus(gate, CL_COMPLETE);
    gate = NULL;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void *to, cl_uint count, const cl_event *after, cl_event *event)
{
    if (is("late") && !blocking) {
        cl_context context;
        clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof context, &context, NULL);
        gate = gate ? gate : clCreateUserEvent(context, NULL);
        clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
    } else {
        open_gate();
    }
    return REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, size, to, count, after, event);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    open_gate();
    return REAL(clWaitForEvents)(count, events);
}

/* Starts a process that hangs, as a driver's linker might, and writes down both IDs. */
static void start_helper(void)
{
    pid_t helper = fork();
    if (helper == 0) {
        sleep(300);
        _exit(0);
    }
    FILE *file = fopen("worker.new", "w");
    fprintf(file, "%d %d", (int)getpid(), (int)helper);
    fclose(file);
    rename("worker.new", "worker.pid");
}

cl_int clFinish(cl_command_queue queue)
{
    static char babble[1 << 16];
    if (is("crash") || is("hang"))
        start_helper();
    if (is("crash"))
        abort();
    if (is("hang"))
        sleep(300);
    while (is("babble"))
        fwrite(memset(babble, 'x', sizeof babble), 1, sizeof babble, stdout);
    open_gate();
    return REAL(clFinish)(queue);
}

cl_int clFlush(cl_command_queue queue)
{
    return is("fail") ? CL_OUT_OF_RESOURCES : REAL(clFlush)(queue);
}

// Runs the launches of host.c or host.cpp on PoCL. The file that includes this defines `run`, which gives zero
// unless the library refused.

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ECHOED = 64, SECONDS = 60 };

static int run(int index, cl_context context, cl_command_queue queue, cl_program program, cl_mem out);

static const char *kernels(void) {
    char *text = NULL;
    size_t capacity = 0;
    getdelim(&text, &capacity, 0, fopen("kernels.cl", "r"));
    return text;
}

// Each launch has a process of its own, so that a crash costs only that one.
static int run_all(int count) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    const char *source = kernels();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS) {
        return 1;
    }
    double echoed[ECHOED];
    for (int index = 0; index < ECHOED; index++) {
        echoed[index] = 0.5;
    }
    cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof echoed, echoed, NULL);
    for (int index = 0; index < count; index++) {
        if (fork() != 0) {
            wait(NULL);
            continue;
        }
        alarm(SECONDS);
        if (run(index, context, queue, program, out) != 0) {
            printf("launch %d refused\n", index);
        } else {
            clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof echoed, echoed, 0, NULL, NULL);
            printf("launch %d", index);
            for (int position = 0; position < ECHOED; position++) {
                printf(" %.17g", echoed[position]);
            }
            printf("\n");
        }
        fflush(stdout);
        _exit(0);
    }
    return 0;
}

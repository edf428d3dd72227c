#include <CL/cl.h>

typedef struct {
  float position[3];
  float power;
} Light;

void draw(cl_command_queue queue, cl_program program,
          cl_mem image, Light light, size_t pixels) {
  cl_kernel k = clCreateKernel(program, "shade", NULL);
  clSetKernelArg(k, 0, sizeof image, &image);
  clSetKernelArg(k, 1, sizeof light, &light);
  clEnqueueNDRangeKernel(queue, k, 1, NULL, &pixels,
                         NULL, 0, NULL, NULL);
}

#include <hip/hip_runtime.h>

// Leading arguments can arrive in SGPRs with no load.
// A struct ends the run.
struct Shape { int rows, cols; };

__global__ void scale(float *out, Shape shape,
                      float factor, int count) {}

#include <hip/hip_runtime.h>

// clang spends 16 registers from left to right.
// `near` fits and is flattened; `far` no longer does.
struct Ray { float x, y, z, dx, dy, dz; };
struct Hit { short material; bool front; };

__device__ Hit trace(Ray near, float *a, float *b,
                     float *c, Ray far, Hit last);

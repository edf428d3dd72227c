// ptxas aligns the address in the constant bank, not
// the offset, so the first argument need not be at 0.
#include <cuda.h>

__global__ void load_tile(
    const __grid_constant__ CUtensorMap map, float *out) {}

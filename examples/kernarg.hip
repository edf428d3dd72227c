#include <hip/hip_runtime.h>

// The runtime appends hidden arguments to these.
// `halo` is not on a dword, so it needs a vector load
// unless llc can widen it.
struct __attribute__((packed)) Tile {
  char mode;
  short halo;
  int rows;
};

__global__ void blur(float *out, const float *in,
                     Tile tile, bool wrap, float sigma) {}

#include <hip/hip_runtime.h>

// The runtime appends hidden arguments to these.
// Packing leaves `halo` and `rows` off a dword, so they
// need vector loads.
struct __attribute__((packed)) Tile {
  char mode;
  short halo;
  int rows;
};

__global__ void blur(float *out, const float *in,
                     Tile tile, bool wrap, float sigma) {}

// The host pass and the device pass see different
// structs, and no compiler complains.
struct Task {
  int id;
#ifdef __CUDA_ARCH__
  int lane;
#endif
  float weight;
};

__global__ void run(Task task, float *out) {}

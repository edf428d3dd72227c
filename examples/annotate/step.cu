// The next tab has this kernel's compiled code.
struct Vec3 { float x, y, z; };

struct Params {
  Vec3 gravity;
  float dt;
  float drag;
  unsigned seed;
  float table[8];
};

extern "C" __global__
void step(float *velocity, Params p, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    velocity[i] +=
        p.dt * (p.gravity.y - p.drag * velocity[i]);
}

// Compiled code in the next tab takes the listing's place.
struct Params {
  float3 gravity;
  float dt;
  float drag;
  unsigned seed;
  float table[8];
};

extern "C" __global__ void step(float *velocity, Params p, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    velocity[i] += p.dt * (p.gravity.y - p.drag * velocity[i]);
}

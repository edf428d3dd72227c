// `cargo xtask record listings` compiles these for both vendors.
struct Params {
  float dt, drag;
  double time;
  short kind;
  int table[12];
  long long seed;
};

struct Large {
  float weights[64];
  int count;
};

__device__ __attribute__((noinline)) int pick(const Params *p, int index) { return p->table[index]; }

extern "C" __global__ void straight(double *out, Params p, int unused, char flag) {
  out[0] = p.dt * p.drag + p.time;
  if (flag)
    out[1] = p.kind;
}

extern "C" __global__ void indexed(float *out, Large large, int index, long long unused) {
  out[0] = large.weights[index + threadIdx.x];
}

extern "C" __global__ void copied(int *out, Params p, int index) {
  p.table[index] = 1;
  out[0] = pick(&p, out[1]);
}

#ifdef __CUDACC__
extern "C" __global__ void escaped(int *out, const __grid_constant__ Params p, int index) {
  out[0] = pick(&p, index);
}

extern "C" __global__ void textured(float *out, int unused, cudaTextureObject_t texture) {
  out[blockDim.x] = tex2D<float>(texture, threadIdx.x, 0);
}
#endif

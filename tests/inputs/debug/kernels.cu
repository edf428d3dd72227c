// Kernels whose arguments only debug information can name: `cargo xtask record debug` compiles this.
#ifndef __NVCC__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
extern "C" int hipLaunchKernel(...);
#endif
enum class Mode : unsigned char { A, B };
struct Empty {};
struct Base { short id; };
namespace geo { template <class T> struct Vec { T x, y, z; }; }
struct Params : Base, Empty {
  unsigned flag : 3; int level : 9;
  union { float f; char raw[3]; };
  geo::Vec<double> origin;
  float m[2][3];
  const int *rows;
  Mode mode;
  static int unrelated;
};
__global__ void plain(bool on, Params params, float *out, unsigned long n) { out[0] = on + params.id + n; }
extern "C" __global__ void unmangled(int count, Base base, double *out) { *out = count + base.id; }
template <class F, class... A> __global__ void apply(F f, A... args) { f(args...); }
void use(const void *);
void run(float *data, double scale, char tag) {
  auto f = [=] __device__ (int i, short j) { data[i] = scale * tag + j; };
#ifdef __NVCC__
  apply<<<1, 1>>>(f, 1, (short)2);
#else
  use((const void *)&apply<decltype(f), int, short>);
#endif
}
#pragma pack(push, 1)
struct Packed { char tag; unsigned wide : 30; unsigned long long wider : 50; double value; };
#pragma pack(pop)
struct List { List *next; Packed packed; };
__global__ void linked(List list, List *more, Mode mode) { *more = list; more->packed.tag = (char)mode; }

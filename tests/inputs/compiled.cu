// The source of the files in tests/recorded/binaries.
#ifdef __HIP__
#define __global__ __attribute__((global))
extern "C" int hipLaunchKernel(const void *, struct dim3, struct dim3, void **, unsigned long, void *);
struct dim3 { unsigned x, y, z; };
#endif

struct alignas(64) Map { long long words[8]; };
struct Table { short entries[2500]; };

extern "C" __global__ void fade(double *samples, float gain, unsigned char mode) { *samples = gain + mode; }
extern "C" __global__ void large(char tag, Table table) {}
namespace app {
template <class T> __global__ void mapped(T value, Map map) {}
template __global__ void mapped<short>(short, Map);
}

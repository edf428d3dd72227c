// Where nvcc's device code differs from clang, or from its own host compiler.
struct Long { char c; long double d; int n; };
struct Base { double d; };
struct __attribute__((packed)) Derived : Base { char c; };
#pragma pack(push, 1)
struct Stated { char c; alignas(16) int i; };
struct Zero { char a; short : 0; char b; };
struct Aligned { int w, h; };
#pragma pack(pop)
struct Two { float x, y; };
typedef Two Raised __attribute__((aligned(16)));
struct Nameless { long long : 30; };

extern "C" __global__ void long_double(char, Long, char) {}
extern "C" __global__ void derived(char, Derived, char) {}
extern "C" __global__ void stated(char, Stated, char) {}
extern "C" __global__ void zero(char, Zero, char) {}
extern "C" __global__ void aligned(char, Aligned, char) {}
extern "C" __global__ void raised(char, Raised, char) {}
extern "C" __global__ void nameless(char, Nameless, char) {}

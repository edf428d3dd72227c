#define CAT_(a, b) a##b
#define CAT(a, b) CAT_(a, b)
#define WIDTH 16
#define FIELDS(X) X(char, tag) X(double, weight) X(CAT(uint, CAT(WIDTH, _t)), id)
#define DECLARE(type, name) type name;
#define KERNEL(name, ...) extern "C" __global__ void name(char first __VA_OPT__(,) __VA_ARGS__) {}
#define GNU(name, rest...) extern "C" __global__ void name(char first, ##rest) {}
#define SELF SELF
#define TWICE(f, x) f(f(x))
#define NEXT(x) (x + 1)
#define PACKED(declaration) _Pragma("pack(push, 2)") declaration _Pragma("pack(pop)")

struct Listed { FIELDS(DECLARE) int SELF; };
struct Counted { char bytes[TWICE(NEXT, 1)]; /* a comment with a ' and a " */ };
PACKED(struct Tight { char c; double d; };)
struct Loose { char c; \
  double d; };
#if defined(WIDTH) && WIDTH >> 2 == 4 && !(-1 < 0u) && (UNDEFINED || 'a' == 97)
struct Chosen { short s[3]; };
#elif 1 / 0
#else
don't read this
#endif
#if __CUDACC_VER_MAJOR__ >= 11 && __cplusplus >= 201703L
struct __align__(16) Modern { int i; };
#endif

KERNEL(none)
KERNEL(listed, Listed, Counted)
GNU(gnu_none)
GNU(packing, Tight, Loose, Chosen, Modern)
const char *text = R"x(__global__ void fake(int) {})x";

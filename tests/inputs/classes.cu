namespace outer {
inline namespace v1 { struct Point { float x, y; }; }
namespace inner { using Index = unsigned short; constexpr int kRank = 2 + 1; }
}
namespace short_name = outer::inner;
using outer::Point;

enum Small { A, B };
enum class Byte : unsigned char { X = 255 };
enum Wide { Huge = 1ll << 40 };
enum __attribute__((packed)) Tiny { T0, T1 = 200 };
constexpr int round_up(int n, int to) { return (n + to - 1) / to * to; }
static const size_t kSlots = round_up(sizeof(Point) + 1, 4);

struct Empty {};
struct Other {};
struct Tags : Empty, Other { int value; };
struct Clash : Empty { Empty first; char c; };
struct Shared { [[no_unique_address]] Empty e; int value; };
struct Constructed { double d; char c; __device__ Constructed() : d{0}, c(0) {} };
struct Reuses : Constructed { char next; };
struct Virtual { __device__ virtual int f() const { return 1; } char c; };
struct Child : Empty, Virtual { short s; };
class Private { int hidden = 1; char c; public: static int count; friend struct Child; using Self = Private; };
struct AfterPrivate : Private { char next; };
struct Anonymous { char kind; union { float f; struct { short lo, hi; }; double d; }; unsigned a : 3, : 0, b : 5; };
struct Declarators { int (*callback)(int, float); char grid[2][short_name::kRank], *name; int Point::*member; float (&row)[4]; };
struct Nested { struct Inner { char c[kSlots]; } inner; enum { Count = B + 2 }; Inner more[Count]; alignas(double) char last;
  __device__ bool operator<(const Nested &) const; __device__ operator int() const { return 0; } __device__ void operator()(int) {} };
typedef struct { char c; short_name::Index index; } Plain, *PlainPointer;
static_assert(sizeof(Plain) == 4 && alignof(Nested) == 8 && offsetof(Plain, index) == 2, "");

extern "C" {
__global__ void enums(char, Small, Byte, Wide, Tiny, Point) {}
__global__ void __launch_bounds__(128, 2) empties(Empty, Tags, Clash, Shared) {}
__global__ void bases(char, Reuses, Child, AfterPrivate) {}
__global__ void members(char, Anonymous, Declarators, const __grid_constant__ Nested) {}
__global__ void decayed(char c[3], void f(int), const Plain &, PlainPointer, Plain = {}) {}
}
int main() { for (int i = 0; i < 3; i++) { enums<<<1, 1>>>(0, A, Byte::X, Huge, T0, {}); } }

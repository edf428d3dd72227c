// Device code follows its host's C++ ABI. On Windows
// `long` has 4 bytes, and bit-fields of different
// types do not share storage.
struct Flags {
  char kind : 3;
  int level : 5;
};

__global__ void mark(long count, Flags flags, int *out) {}

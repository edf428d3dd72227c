template <typename T, int N = 2>
struct View {
  T *data;
  int strides[N];
  unsigned rank : 3, flags : 9;
  union { float scale; short zero_point; };
};

// Its layout does not depend on T.
template <typename T>
__global__ void fill(View<T> view, int count) {}

// This one's does, so it is answered per instance.
template <typename T, int N>
__global__ void axpy(T alpha, View<T, N> x) {}

template __global__ void axpy<double, 3>(double,
                                         View<double, 3>);

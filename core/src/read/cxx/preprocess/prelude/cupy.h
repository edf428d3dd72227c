// What <cupy/complex.cuh> declares, as read in CuPy's source. It is aligned only where `__CUDACC__` is defined.
//: complex
#if AMD
template <class T> struct complex { using value_type = T; T real, imag; complex(T = T(), T = T()); };
#else
template <class T> struct alignas(2 * sizeof(T)) complex { using value_type = T; T real, imag; complex(T = T(), T = T()); };
#endif

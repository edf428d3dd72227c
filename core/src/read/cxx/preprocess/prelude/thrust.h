// Thrust's types that are passed to kernels of the user's own.
//: complex
template <class T> struct alignas(2 * sizeof(T)) complex { using value_type = T; T real, imag; complex(T = T(), T = T()); };
//: device_ptr raw_pointer_cast
template <class T> class device_ptr { T *pointer; public: using value_type = T; T *get() const; };
template <class T> T *raw_pointer_cast(device_ptr<T>);
template <class T> T *raw_pointer_cast(T *);
//: pair
using ::cuda::std::pair;
//: tuple
// rocThrust has a tuple of its own.
#if !AMD
using ::cuda::std::tuple;
#endif

// What <pycuda-complex.hpp> declares, as read in PyCUDA's source. Unlike CuPy's, it has the alignment of its parts.
//: complex
namespace pycuda {
template <class T> struct complex { using value_type = T; T _M_re, _M_im; complex(T = T(), T = T()); complex(const complex &); };
}

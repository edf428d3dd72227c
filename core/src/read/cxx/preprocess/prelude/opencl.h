// OpenCL C's vectors (OpenCL C 3.0, 6.3.2).
#define VECTOR(lane, count) typedef lane lane##count __attribute__((ext_vector_type(count)));
#define VECTORS(lane) VECTOR(lane, 2) VECTOR(lane, 3) VECTOR(lane, 4) VECTOR(lane, 8) VECTOR(lane, 16)
//: char#
VECTORS(char)
//: uchar#
VECTORS(uchar)
//: short#
VECTORS(short)
//: ushort#
VECTORS(ushort)
//: int#
VECTORS(int)
//: uint#
VECTORS(uint)
//: long#
VECTORS(long)
//: ulong#
VECTORS(ulong)
//: half#
VECTORS(half)
//: float#
VECTORS(float)
//: double#
VECTORS(double)
//: cl_mem_fence_flags
typedef uint cl_mem_fence_flags;

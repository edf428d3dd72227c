// The types of CUDA's and HIP's runtimes. On Windows a stated alignment survives `#pragma pack`, so one is
// stated only where the headers do.
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#ifdef __cplusplus
#define STRUCT(name, attributes) struct attributes name
#define ENUM(name) enum name
#define CXX(...) __VA_ARGS__
#else
#define STRUCT(name, attributes) typedef struct name name; struct attributes name
#define ENUM(name) typedef enum name name; enum name
#define CXX(...)
#endif
#define MAKERS(name, lane) \
    name##1 make_##name##1(lane); name##2 make_##name##2(lane, lane); name##3 make_##name##3(lane, lane, lane); \
    name##4 make_##name##4(lane, lane, lane, lane);
#if AMD && defined(__cplusplus)
#define VECTORS(name, lane, family) \
    typedef family<lane, 1> name##1; typedef family<lane, 2> name##2; typedef family<lane, 3> name##3; \
    typedef family<lane, 4> name##4; MAKERS(name, lane)
#elif AMD
#define VECTORS(name, lane, family) \
    STRUCT(name##1, ) { lane x; }; STRUCT(name##2, ) { lane x, y; }; STRUCT(name##3, ) { lane x, y, z; }; \
    STRUCT(name##4, ) { lane x, y, z, w; };
#else
#define VECTORS(name, lane, family) \
    STRUCT(name##1, ) { lane x; }; STRUCT(name##2, ALIGNED(2 * sizeof(lane))) { lane x, y; }; \
    STRUCT(name##3, ) { lane x, y, z; }; \
    STRUCT(name##4, ALIGNED(sizeof(lane) < 4 ? 4 * sizeof(lane) : 16)) { lane x, y, z, w; }; MAKERS(name, lane)
#endif
#define WIDE_VECTORS(name, lane) \
    STRUCT(name##4_16a, ALIGNED(16)) { lane x, y, z, w; }; STRUCT(name##4_32a, ALIGNED(32)) { lane x, y, z, w; };
//: HIP_vector_type
// The lanes are in a union in a base class, which decides how a device function takes them.
#if AMD && defined(__cplusplus)
#ifdef __clang__
#define LANES(count, ...) union { struct { T __VA_ARGS__; }; T data __attribute__((ext_vector_type(count))); };
#else
#define LANES(count, ...) union ALIGNED(count * sizeof(T)) { struct { T __VA_ARGS__; }; T data[count]; };
#endif
template <class T, unsigned N> struct HIP_vector_base;
template <class T> struct HIP_vector_base<T, 1> { LANES(1, x) HIP_vector_base() = default; HIP_vector_base(T); };
template <class T> struct HIP_vector_base<T, 2> { LANES(2, x, y) HIP_vector_base() = default; HIP_vector_base(T); };
template <class T> struct HIP_vector_base<T, 3> { union { struct { T x, y, z; }; T data[3]; }; HIP_vector_base() = default; HIP_vector_base(T); };
template <class T> struct HIP_vector_base<T, 4> { LANES(4, x, y, z, w) HIP_vector_base() = default; HIP_vector_base(T); };
template <class T, unsigned N> struct HIP_vector_type : HIP_vector_base<T, N> { using value_type = T; };
#endif
//: char#
#if AMD
VECTORS(char, char, HIP_vector_type)
#else
VECTORS(char, signed char, )
#endif
//: uchar#
VECTORS(uchar, unsigned char, HIP_vector_type)
//: short#
VECTORS(short, short, HIP_vector_type)
//: ushort#
VECTORS(ushort, unsigned short, HIP_vector_type)
//: int#
VECTORS(int, int, HIP_vector_type)
//: uint#
VECTORS(uint, unsigned int, HIP_vector_type)
//: long#
VECTORS(long, long, HIP_vector_type)
//: ulong#
VECTORS(ulong, unsigned long, HIP_vector_type)
//: longlong#
VECTORS(longlong, long long, HIP_vector_type)
//: ulonglong#
VECTORS(ulonglong, unsigned long long, HIP_vector_type)
//: float#
VECTORS(float, float, HIP_vector_type)
//: double#
VECTORS(double, double, HIP_vector_type)
//: long4_16a long4_32a ulong4_16a ulong4_32a longlong4_16a longlong4_32a ulonglong4_16a ulonglong4_32a
//: double4_16a double4_32a
WIDE_VECTORS(long, long) WIDE_VECTORS(ulong, unsigned long) WIDE_VECTORS(longlong, long long)
WIDE_VECTORS(ulonglong, unsigned long long) WIDE_VECTORS(double, double)
//: dim3
STRUCT(dim3, ) { unsigned int x, y, z; CXX(constexpr dim3(unsigned int x = 1, unsigned int y = 1, unsigned int z = 1) : x(x), y(y), z(z) {}) };
//: __half __half2 half half2 __half_raw __half2_raw __nv_half __nv_half2 nv_half nv_half2 __float2half __float2half_rn
#if AMD
STRUCT(__half_raw, ) { union { _Float16 data; unsigned short x; }; };
STRUCT(__half, ) { union { _Float16 data; unsigned short __x; }; CXX(__half() = default; __half(float);) };
STRUCT(__half2, ) {
    union { struct { __half x, y; }; _Float16 data __attribute__((ext_vector_type(2))); };
    CXX(__half2() = default; __half2(const __half &, const __half &);)
};
#else
STRUCT(__half_raw, ALIGNED(2)) { unsigned short x; };
STRUCT(__half2_raw, ALIGNED(4)) { unsigned short x, y; };
STRUCT(__half, ALIGNED(2)) { unsigned short __x; CXX(__half() = default; __half(float);) };
STRUCT(__half2, ALIGNED(4)) { __half x, y; CXX(__half2() = default; __half2(const __half2 &);) };
typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
#endif
typedef __half half;
typedef __half2 half2;
__half __float2half(float), __float2half_rn(float);
//: __nv_bfloat16 __nv_bfloat162 nv_bfloat16 nv_bfloat162 __nv_bfloat16_raw __nv_bfloat162_raw __hip_bfloat16
//: __hip_bfloat162 __hip_bfloat16_raw __hip_bfloat162_raw __float2bfloat16
#define BFLOATS(name) \
    STRUCT(name##_raw, ALIGNED(2)) { unsigned short x; }; STRUCT(name##2_raw, ALIGNED(4)) { unsigned short x, y; }; \
    STRUCT(name, ALIGNED(2)) { unsigned short __x; CXX(name() = default; name(float);) }; \
    STRUCT(name##2, ALIGNED(4)) { name x, y; CXX(name##2() = default; name##2(const name##2 &);) };
BFLOATS(__nv_bfloat16) BFLOATS(__hip_bfloat16)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#if AMD
__hip_bfloat16 __float2bfloat16(float);
#else
__nv_bfloat16 __float2bfloat16(float);
#endif
//: hip_bfloat16
STRUCT(hip_bfloat16, ) { unsigned short data; CXX(hip_bfloat16() = default; explicit hip_bfloat16(float);) };
//: SMALL_FLOAT
#define SMALL_FLOAT(name, storage) STRUCT(name, ALIGNED(sizeof(storage))) { storage __x; CXX(name() = default; explicit name(float);) };
//: __nv_fp8_storage_t __nv_fp8x2_storage_t __nv_fp8x4_storage_t __nv_fp6_storage_t __nv_fp6x2_storage_t
//: __nv_fp6x4_storage_t __nv_fp4_storage_t __nv_fp4x2_storage_t __nv_fp4x4_storage_t __hip_fp8_storage_t
//: __hip_fp8x2_storage_t __hip_fp8x4_storage_t
typedef unsigned char __nv_fp8_storage_t, __nv_fp6_storage_t, __nv_fp4_storage_t, __nv_fp4x2_storage_t, __hip_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t, __nv_fp6x2_storage_t, __nv_fp4x4_storage_t, __hip_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t, __nv_fp6x4_storage_t, __hip_fp8x4_storage_t;
//: __nv_fp8_e4m3 __nv_fp8x2_e4m3 __nv_fp8x4_e4m3
SMALL_FLOAT(__nv_fp8_e4m3, __nv_fp8_storage_t)
SMALL_FLOAT(__nv_fp8x2_e4m3, __nv_fp8x2_storage_t)
SMALL_FLOAT(__nv_fp8x4_e4m3, __nv_fp8x4_storage_t)
//: __nv_fp8_e5m2 __nv_fp8x2_e5m2 __nv_fp8x4_e5m2
SMALL_FLOAT(__nv_fp8_e5m2, __nv_fp8_storage_t)
SMALL_FLOAT(__nv_fp8x2_e5m2, __nv_fp8x2_storage_t)
SMALL_FLOAT(__nv_fp8x4_e5m2, __nv_fp8x4_storage_t)
//: __nv_fp8_e8m0 __nv_fp8x2_e8m0 __nv_fp8x4_e8m0
SMALL_FLOAT(__nv_fp8_e8m0, __nv_fp8_storage_t)
SMALL_FLOAT(__nv_fp8x2_e8m0, __nv_fp8x2_storage_t)
SMALL_FLOAT(__nv_fp8x4_e8m0, __nv_fp8x4_storage_t)
//: __nv_fp6_e2m3 __nv_fp6x2_e2m3 __nv_fp6x4_e2m3
SMALL_FLOAT(__nv_fp6_e2m3, __nv_fp6_storage_t)
SMALL_FLOAT(__nv_fp6x2_e2m3, __nv_fp6x2_storage_t)
SMALL_FLOAT(__nv_fp6x4_e2m3, __nv_fp6x4_storage_t)
//: __nv_fp6_e3m2 __nv_fp6x2_e3m2 __nv_fp6x4_e3m2
SMALL_FLOAT(__nv_fp6_e3m2, __nv_fp6_storage_t)
SMALL_FLOAT(__nv_fp6x2_e3m2, __nv_fp6x2_storage_t)
SMALL_FLOAT(__nv_fp6x4_e3m2, __nv_fp6x4_storage_t)
//: __nv_fp4_e2m1 __nv_fp4x2_e2m1 __nv_fp4x4_e2m1
SMALL_FLOAT(__nv_fp4_e2m1, __nv_fp4_storage_t)
SMALL_FLOAT(__nv_fp4x2_e2m1, __nv_fp4x2_storage_t)
SMALL_FLOAT(__nv_fp4x4_e2m1, __nv_fp4x4_storage_t)
//: __hip_fp8_e4m3 __hip_fp8x2_e4m3 __hip_fp8x4_e4m3
SMALL_FLOAT(__hip_fp8_e4m3, __hip_fp8_storage_t)
SMALL_FLOAT(__hip_fp8x2_e4m3, __hip_fp8x2_storage_t)
SMALL_FLOAT(__hip_fp8x4_e4m3, __hip_fp8x4_storage_t)
//: __hip_fp8_e5m2 __hip_fp8x2_e5m2 __hip_fp8x4_e5m2
SMALL_FLOAT(__hip_fp8_e5m2, __hip_fp8_storage_t)
SMALL_FLOAT(__hip_fp8x2_e5m2, __hip_fp8x2_storage_t)
SMALL_FLOAT(__hip_fp8x4_e5m2, __hip_fp8x4_storage_t)
//: __hip_fp8_e4m3_fnuz __hip_fp8x2_e4m3_fnuz __hip_fp8x4_e4m3_fnuz
SMALL_FLOAT(__hip_fp8_e4m3_fnuz, __hip_fp8_storage_t)
SMALL_FLOAT(__hip_fp8x2_e4m3_fnuz, __hip_fp8x2_storage_t)
SMALL_FLOAT(__hip_fp8x4_e4m3_fnuz, __hip_fp8x4_storage_t)
//: __hip_fp8_e5m2_fnuz __hip_fp8x2_e5m2_fnuz __hip_fp8x4_e5m2_fnuz
SMALL_FLOAT(__hip_fp8_e5m2_fnuz, __hip_fp8_storage_t)
SMALL_FLOAT(__hip_fp8x2_e5m2_fnuz, __hip_fp8x2_storage_t)
SMALL_FLOAT(__hip_fp8x4_e5m2_fnuz, __hip_fp8x4_storage_t)
//: cuComplex cuFloatComplex cuDoubleComplex hipComplex hipFloatComplex hipDoubleComplex
typedef float2 cuComplex, cuFloatComplex, hipComplex, hipFloatComplex;
typedef double2 cuDoubleComplex, hipDoubleComplex;
cuComplex make_cuComplex(float, float), make_cuFloatComplex(float, float);
cuDoubleComplex make_cuDoubleComplex(double, double);
//: cuuint32_t cuuint64_t
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
//: CUtensorMap CUtensorMap_st
typedef struct ALIGNED(TOOLKIT == 12 ? 64 : 128) CUtensorMap_st { cuuint64_t opaque[16]; } CUtensorMap;
//: cudaTextureObject_t cudaSurfaceObject_t CUtexObject CUsurfObject CUdeviceptr cudaGraphConditionalHandle
//: CUgraphConditionalHandle
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t, CUtexObject, CUsurfObject, CUdeviceptr;
typedef unsigned long long cudaGraphConditionalHandle;
typedef cuuint64_t CUgraphConditionalHandle;
//: hipTextureObject_t hipSurfaceObject_t hipDeviceptr_t
#if AMD
typedef struct __hip_texture *hipTextureObject_t;
typedef struct __hip_surface *hipSurfaceObject_t;
typedef void *hipDeviceptr_t;
#else
typedef unsigned long long hipTextureObject_t, hipSurfaceObject_t, hipDeviceptr_t;
#endif
//: cudaStream_t CUstream cudaEvent_t CUevent cudaArray_t CUarray cudaGraph_t CUgraph cudaGraphExec_t CUgraphExec
//: cudaGraphNode_t CUgraphNode cudaGraphDeviceNode_t CUfunction cudaFunction_t CUkernel cudaKernel_t CUmodule CUcontext
typedef struct CUstream_st *cudaStream_t, *CUstream;
typedef struct CUevent_st *cudaEvent_t, *CUevent;
typedef struct cudaArray *cudaArray_t;
typedef struct CUarray_st *CUarray;
typedef struct CUgraph_st *cudaGraph_t, *CUgraph;
typedef struct CUgraphExec_st *cudaGraphExec_t, *CUgraphExec;
typedef struct CUgraphNode_st *cudaGraphNode_t, *CUgraphNode;
typedef struct CUgraphDeviceUpdatableNode_st *cudaGraphDeviceNode_t;
typedef struct CUfunc_st *cudaFunction_t, *CUfunction;
typedef struct CUkern_st *cudaKernel_t, *CUkernel;
typedef struct CUmod_st *CUmodule;
typedef struct CUctx_st *CUcontext;
//: hipStream_t hipEvent_t hipArray_t hipFunction_t hipModule_t
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct hipArray *hipArray_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipModule_t *hipModule_t;
//: cudaError CUresult hipError_t CUdevice cudaDataType cudaMemcpyKind
ENUM(cudaError) { cudaSuccess, cudaErrorUnknown = 999 };
typedef enum cudaError cudaError_t;
ENUM(CUresult) { CUDA_SUCCESS, CUDA_ERROR_UNKNOWN = 999 };
ENUM(hipError_t) { hipSuccess, hipErrorUnknown = 999 };
ENUM(cudaDataType_t) { CUDA_R_32F, CUDA_R_64F, CUDA_R_16F };
typedef enum cudaDataType_t cudaDataType;
ENUM(cudaMemcpyKind) { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
typedef int CUdevice;
//: cudaExtent cudaPos cudaPitchedPtr hipExtent hipPos hipPitchedPtr
#define VOLUMES(api) \
    STRUCT(api##Extent, ) { size_t width, height, depth; }; STRUCT(api##Pos, ) { size_t x, y, z; }; \
    STRUCT(api##PitchedPtr, ) { void *ptr; size_t pitch, xsize, ysize; }; \
    api##Extent make_##api##Extent(size_t, size_t, size_t);
VOLUMES(cuda) VOLUMES(hip)
//: curandState curandStateXORWOW curandStateMRG32k3a curandStatePhilox4_32_10 curandStateSobol32 curandStateSobol64
//: curandStateScrambledSobol32 curandStateScrambledSobol64
#define BOX_MULLER int boxmuller_flag, boxmuller_flag_double; float boxmuller_extra; double boxmuller_extra_double;
#define GENERATOR(name, ...) STRUCT(name, ) { __VA_ARGS__ }; typedef struct name name##_t;
GENERATOR(curandStateXORWOW, unsigned int d, v[5]; BOX_MULLER)
GENERATOR(curandStateMRG32k3a, unsigned int s1[3], s2[3]; BOX_MULLER)
GENERATOR(curandStatePhilox4_32_10, uint4 ctr, output; uint2 key; unsigned int STATE; BOX_MULLER)
GENERATOR(curandStateSobol32, unsigned int i, x, c, direction_vectors[32];)
GENERATOR(curandStateScrambledSobol32, unsigned int i, x, c, direction_vectors[32];)
GENERATOR(curandStateSobol64, unsigned long long i, x, c, direction_vectors[64];)
GENERATOR(curandStateScrambledSobol64, unsigned long long i, x, c, direction_vectors[64];)
typedef struct curandStateXORWOW curandState, curandState_t;

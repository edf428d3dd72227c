// The C library's types: glibc's on Linux, the Universal CRT's on Windows. OpenCL C has some of them too.
#ifdef _WIN32
#define INT64 long long
#define FAST int
#else
#define INT64 long
#define FAST long
#endif
//: size_t
typedef unsigned INT64 size_t;
//: ptrdiff_t ssize_t intptr_t uintptr_t intmax_t uintmax_t
typedef INT64 ptrdiff_t, ssize_t, intptr_t, intmax_t;
typedef unsigned INT64 uintptr_t, uintmax_t;
//: int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef INT64 int64_t;
typedef unsigned INT64 uint64_t;
//: int_least8_t uint_least8_t int_least16_t uint_least16_t int_least32_t uint_least32_t int_least64_t
//: uint_least64_t int_fast8_t uint_fast8_t int_fast16_t uint_fast16_t int_fast32_t uint_fast32_t int_fast64_t
//: uint_fast64_t
typedef int8_t int_least8_t, int_fast8_t;
typedef uint8_t uint_least8_t, uint_fast8_t;
typedef int16_t int_least16_t;
typedef uint16_t uint_least16_t;
typedef int32_t int_least32_t;
typedef uint32_t uint_least32_t;
typedef FAST int_fast16_t, int_fast32_t;
typedef unsigned FAST uint_fast16_t, uint_fast32_t;
typedef int64_t int_least64_t, int_fast64_t;
typedef uint64_t uint_least64_t, uint_fast64_t;
//: uchar ushort uint ulong u_char u_short u_int u_long
typedef unsigned char uchar, u_char;
typedef unsigned short ushort, u_short;
typedef unsigned int uint, u_int;
typedef unsigned long ulong, u_long;
//: u_int8_t u_int16_t u_int32_t u_int64_t
typedef uint8_t u_int8_t;
typedef uint16_t u_int16_t;
typedef uint32_t u_int32_t;
typedef uint64_t u_int64_t;
//: __int128_t __uint128_t
typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;
//: clock_t off_t time_t
typedef long clock_t, off_t;
typedef INT64 time_t;
//: __m64 __m128 __m128d __m128i __m256 __m256d __m256i __m512 __m512d __m512i
#if defined(__x86_64__) || defined(_M_X64)
#define REGISTER(name, lane, bytes) typedef lane name __attribute__((vector_size(bytes), aligned(bytes)));
#define REGISTERS(name, bytes) REGISTER(name, float, bytes) REGISTER(name##d, double, bytes) REGISTER(name##i, long long, bytes)
REGISTER(__m64, int, 8) REGISTERS(__m128, 16) REGISTERS(__m256, 32) REGISTERS(__m512, 64)
#endif

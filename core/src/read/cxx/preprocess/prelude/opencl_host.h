// The types of <CL/cl.h>. Under MSVC it leaves its vectors unaligned, and three lanes are always four.
#ifdef _WIN32
#define CL_ALIGNED(bytes)
#else
#define CL_ALIGNED(bytes) __attribute__((aligned(bytes)))
#endif
#define CL_VECTOR(lane, count) typedef struct CL_ALIGNED(count * sizeof(lane)) { lane s[count]; } lane##count;
#define CL_TYPES(lane, type) \
    typedef type lane; CL_VECTOR(lane, 2) CL_VECTOR(lane, 4) CL_VECTOR(lane, 8) CL_VECTOR(lane, 16) typedef lane##4 lane##3;
//: cl_char cl_char#
CL_TYPES(cl_char, int8_t)
//: cl_uchar cl_uchar#
CL_TYPES(cl_uchar, uint8_t)
//: cl_short cl_short#
CL_TYPES(cl_short, int16_t)
//: cl_ushort cl_ushort#
CL_TYPES(cl_ushort, uint16_t)
//: cl_int cl_int#
CL_TYPES(cl_int, int32_t)
//: cl_uint cl_uint#
CL_TYPES(cl_uint, uint32_t)
//: cl_long cl_long#
CL_TYPES(cl_long, int64_t)
//: cl_ulong cl_ulong#
CL_TYPES(cl_ulong, uint64_t)
//: cl_half cl_half#
CL_TYPES(cl_half, uint16_t)
//: cl_float cl_float#
CL_TYPES(cl_float, float)
//: cl_double cl_double#
CL_TYPES(cl_double, double)
//: cl_bool cl_bitfield cl_mem_flags
typedef cl_uint cl_bool;
typedef cl_ulong cl_bitfield, cl_mem_flags;
//: cl_mem cl_sampler cl_kernel cl_program cl_context cl_command_queue cl_event cl_device_id cl_platform_id
#define CL_HANDLE(name) typedef struct _##name *name;
CL_HANDLE(cl_mem) CL_HANDLE(cl_sampler) CL_HANDLE(cl_kernel) CL_HANDLE(cl_program) CL_HANDLE(cl_context)
CL_HANDLE(cl_command_queue) CL_HANDLE(cl_event) CL_HANDLE(cl_device_id) CL_HANDLE(cl_platform_id)

// OptiX's types that stand in launch parameters and in the records of a shader binding table, as in its optix_types.h.
//: OptixTraversableHandle OptixVisibilityMask
typedef unsigned long long OptixTraversableHandle;
typedef unsigned int OptixVisibilityMask;
//: OPTIX_SBT_RECORD_HEADER_SIZE OPTIX_SBT_RECORD_ALIGNMENT OPTIX_INSTANCE_BYTE_ALIGNMENT OPTIX_AABB_BUFFER_BYTE_ALIGNMENT
static const size_t OPTIX_SBT_RECORD_HEADER_SIZE = 32;
static const unsigned long long OPTIX_SBT_RECORD_ALIGNMENT = 16, OPTIX_INSTANCE_BYTE_ALIGNMENT = 16;
static const unsigned long long OPTIX_AABB_BUFFER_BYTE_ALIGNMENT = 8;
//: OptixAabb
typedef struct OptixAabb { float minX, minY, minZ, maxX, maxY, maxZ; } OptixAabb;
//: OptixInstance
typedef struct OptixInstance {
    float transform[12];
    unsigned int instanceId, sbtOffset, visibilityMask, flags;
    OptixTraversableHandle traversableHandle;
    unsigned int pad[2];
} OptixInstance;
//: OptixRayFlags
typedef enum OptixRayFlags { OPTIX_RAY_FLAG_NONE } OptixRayFlags;

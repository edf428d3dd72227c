// OpenCL's float3 has the size and alignment of float4,
// and on AMD a local pointer takes 4 bytes.
__kernel void shade(int count, float3 light,
                    __local float *scratch,
                    __global float4 *pixels) {}

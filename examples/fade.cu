// A packed launch buffer stops at the last argument:
// 13 bytes here, where a host struct's sizeof is 16.
extern "C" __global__ void fade(double *samples,
                                float gain,
                                unsigned char mode) {}

// nvcc passes a packed struct at alignment 1.
// clang raises it when the fields happen to be aligned.
#pragma pack(push, 1)
struct Extent { int width, height; };
#pragma pack(pop)

__global__ void crop(char channel, Extent extent) {}

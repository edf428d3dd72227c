// PyTorch's 16-bit floats, as read in c10/util. No recording holds these.
//: Half BFloat16
namespace c10 {
struct alignas(2) Half { unsigned short x; Half() = default; Half(float); };
struct alignas(2) BFloat16 { unsigned short x; BFloat16() = default; BFloat16(float); };
}
namespace at { using c10::Half; using c10::BFloat16; }

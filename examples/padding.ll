; AMD's offsets come from the IR types. The same fields
; take 40 bytes with their padding and 28 without, but
; then two of the loads leave scalar memory.
target triple = "amdgcn-amd-amdhsa"

declare amdgpu_kernel void @padded(
  { i32, i64 } %a, i8 %flag, { i32, i64 } %b)

declare amdgpu_kernel void @packed(
  <{ i32, i64 }> %a, i8 %flag, <{ i32, i64 }> %b)

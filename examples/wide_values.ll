; From LLVM 21 on, a 128-bit value in memory moves as one
; access of two 64-bit lanes. Before, it took two.

declare ptx_kernel void @k(
  ptr byval({ i64, i128 }) align 16 %in_place,
  i128 %direct)

; Repeats are folded, so the size costs nothing.
declare amdgpu_kernel void @table(
    i16 %count, [250000 x float] %weights, ptr %out)

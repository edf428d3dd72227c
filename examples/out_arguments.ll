; A private pointer that is only stored to becomes part
; of a returned struct.
define void @sincos(float %x,
                    ptr addrspace(5) noalias %sin,
                    ptr addrspace(5) noalias %cos) {
  store float %x, ptr addrspace(5) %sin
  store float %x, ptr addrspace(5) %cos
  ret void
}

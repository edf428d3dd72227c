; NVPTX merges 2 or 4 adjacent pieces of one type,
; where the offset and the alignment allow it.
; Point at a load to see why it stops where it does.

%P = type {
  i8,
  [3 x float],
  <4 x float>
}

declare <5 x float> @f(%P %p, i16 signext %n)

; Only this module can call it, so llc aligns it to 16.
%Quad = type { float, float, float, float }
define internal %Quad @local(%Quad %q) {
  ret %Quad %q
}

; How NVPTX declares and reads each kind of argument.
; Open Releases to see when each rule came in.

%Packed = type <{ i8, i32 }>

declare %Packed @f(i8 signext %small,
                   <4 x i8> %bytes,
                   half %lone,
                   ptr byval({ i32, i32 }) align 8 %copied)

// CUTLASS's number types.
#define NUMBER(name, bits) struct alignas(sizeof(bits)) name { bits storage; name() = default; explicit name(float); };
//: half_t bfloat16_t tfloat32_t float_e4m3_t float_e5m2_t
NUMBER(half_t, uint16_t) NUMBER(bfloat16_t, uint16_t) NUMBER(tfloat32_t, uint32_t)
NUMBER(float_e4m3_t, uint8_t) NUMBER(float_e5m2_t, uint8_t)

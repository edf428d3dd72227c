// A float3 takes the room of a float4.
typedef struct {
  float3 position;
  float power;
} Light;

kernel void shade(global float4 *image, Light light) {
  image[get_global_id(0)] *= light.power;
}

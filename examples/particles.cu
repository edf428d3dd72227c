// Where does each byte of these arguments go?
// Edit the text, or paste a kernel of your own.

struct Emitter {
  bool active;
  double time;
  float3 origin;
  short kind;
  float4 colour;
  int count;
};

__global__ void spawn(int frame, Emitter emitter,
                      float4 *particles, float dt) {
  // Add a body, and the listing follows it.
}

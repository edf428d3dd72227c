// Where does each byte of these arguments go?
// Edit the text, or paste a kernel of your own.

// Write `struct alignas(8) Corner`,
// and its two loads become one.
struct Corner {
  float left;
  float top;
};

__global__ void draw(float4 colour,
                     Corner corner,
                     float *pixels) {
  // Add a body, and the listing follows it.
}

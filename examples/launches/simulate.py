# Every launch here runs without an error.
import cupy as cp
import numpy as np

module = cp.RawModule(code=r'''
struct Params {
  int steps;
  double dt;
  float drag;
};
extern "C" {
__global__ void clear(float *x, int n) {}
__global__ void advance(float *x, Params p) {}
__global__ void scale(float *x, float by) {}
}''')
clear = module.get_function('clear')
advance = module.get_function('advance')
scale = module.get_function('scale')

Params = np.dtype([('steps', np.int32),
                   ('dt', np.float64),
                   ('drag', np.float32)])
params = np.array([(10, 0.01, 0.5)], Params)
x = cp.empty(256, dtype=cp.float32)

clear((1,), (256,), (x, np.int32(256)))
advance((1,), (256,), (x, params))
scale((1,), (256,), (x, 2.0))

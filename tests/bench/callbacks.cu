// Built as a solver, and with PLUGIN as a number for each plugin that overrides its method.
#include <new>

struct Model {
  __device__ virtual float value(float x) = 0;
};
extern "C" void solve(Model *model, int rounds);

template <class M> __global__ void construct(void *place) { new (place) M; }
template <class M> static Model *make() {
  void *place = nullptr;
  cudaMalloc(&place, sizeof(M));
  construct<M><<<1, 1>>>(place);
  return static_cast<M *>(place);
}

#ifdef PLUGIN
#define JOIN(a, b) a##b
#define NUMBERED(name, number) JOIN(name, number)
#define OWN(name) NUMBERED(name, PLUGIN)
__constant__ float OWN(weights)[4] = {0.5F, 0.25F};
struct OWN(Plugin) : Model {
  __device__ float value(float x) override { return x * OWN(weights)[x > 1] + __sinf(x); }
};
extern "C" void OWN(run)(int rounds) {
  static Model *model = make<OWN(Plugin)>();
  solve(model, rounds);
}
#else
#ifdef USES_ALL
__device__ float m0039_f0(float);
#else
#define m0039_f0(x) (x)
#endif
__device__ float result;
struct Plain : Model {
  __device__ float value(float x) override { return m0039_f0(x) / 2; }
};
__global__ void step(Model *model, int rounds) {
  float x = threadIdx.x;
  for (int i = 0; i < rounds; i++) x = model->value(x);
  if (x == -1) result = x;
}
void solve(Model *model, int rounds) { step<<<528, 256>>>(model, rounds); }
extern "C" void start(int rounds) { solve(make<Plain>(), rounds); }
#endif

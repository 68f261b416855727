// launches LIBRARY...: opens and runs each in turn, and prints the microseconds that a launch takes
// in each. They take turns in one process, since two processes differ by more than they do.
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

enum { LAUNCHES = 300, ROUNDS = 301 };

struct Side {
  void *run;
  std::vector<double> times;
};

static double time_of_launch(void *run) {
  if (!run) std::exit(1);
  const auto start = std::chrono::steady_clock::now();
  reinterpret_cast<void (*)(int)>(run)(LAUNCHES);
  if (cudaGetLastError() || cudaDeviceSynchronize()) std::exit(1);
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
  return took.count() / LAUNCHES;
}

int main(int count, char **words) {
  std::vector<Side> sides;
  for (int i = 1; i < count; i++) {
    sides.push_back({dlsym(dlopen(words[i], RTLD_NOW), "run"), {}});
    time_of_launch(sides.back().run);
  }
  for (int round = 0; round < ROUNDS; round++)
    for (Side &side : sides) side.times.push_back(time_of_launch(side.run));
  for (Side &side : sides) {
    std::sort(side.times.begin(), side.times.end());
    std::printf("%f\n", side.times[ROUNDS / 2]);
  }
}

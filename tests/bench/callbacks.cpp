// callbacks SOLVER PLUGIN...: runs the solver, and then opens and runs each plugin. Prints for each
// the milliseconds of all that, and the kB of the host's and the GPU's memory that are then in use.
// The last number is the milliseconds of a long run with the first plugin.
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <malloc.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

static double now() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

static double timed(const char *file, const std::string &name, int rounds) {
  const double start = now();
  void *function = dlsym(dlopen(file, RTLD_NOW), name.c_str());
  if (!function) std::exit(1);
  reinterpret_cast<void (*)(int)>(function)(rounds);
  if (cudaGetLastError() || cudaDeviceSynchronize()) std::exit(1);
  return now() - start;
}

int main(int count, char **words) {
  timed(words[1], "start", 1);
  for (int i = 2; i < count; i++) {
    const double taken = timed(words[i], "run" + std::to_string(i - 2), 1);
    const struct mallinfo2 heap = mallinfo2();
    size_t unused = 0, total = 0;
    cudaMemGetInfo(&unused, &total);
    std::printf("%f %zu %zu\n", taken, (heap.uordblks + heap.hblkhd) >> 10, (total - unused) >> 10);
  }
  std::printf("%f\n", timed(words[2], "run0", 100000));
}

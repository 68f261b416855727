// late LIBRARY FUNCTION PLUGIN: runs the library, and then opens and runs the plugin. Prints the
// milliseconds of the dlopen, of the plugin's first run, and of a second run of each.
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

static double now() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

static double timed(void *function) {
  static float *out;
  if (!function || (!out && cudaMalloc(&out, sizeof *out))) std::exit(1);
  const double start = now();
  reinterpret_cast<void (*)(float *)>(function)(out);
  if (cudaGetLastError() || cudaDeviceSynchronize()) std::exit(1);
  return now() - start;
}

int main(int, char **words) {
  void *library = dlsym(dlopen(words[1], RTLD_NOW), words[2]);
  timed(library);
  const double start = now();
  void *plugin = dlsym(dlopen(words[3], RTLD_NOW), "run");
  const double opened = now() - start, first = timed(plugin), again = timed(library);
  std::printf("%f %f %f %f\n", opened, first, again, timed(plugin));
}

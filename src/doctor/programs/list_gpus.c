/* Asks the driver what it is and which GPUs it has, and prints lines such as these:
 *
 *   cuda 13.0
 *   release 580.65.06
 *   gpu sm_90 NVIDIA H100 80GB HBM3
 *
 * If it finds no GPU it fails, and its last line says why. This is a program of its own because a
 * static rdclink cannot load the driver, and because a driver that is unwell may never answer. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 }; /* of CUdevice_attribute */

typedef void any_function(void);

static any_function *find(void *library, const char *name) {
  any_function *function;
  *(void **)&function = dlsym(library, name);
  if (function) return function;
  printf("the driver has no %s\n", name);
  exit(1);
}

static void must(int error, const char *name) {
  if (!error) return;
  printf("the driver's %s gave CUDA error %d\n", name, error);
  exit(1);
}
#define CALL(driver, name, parameters, ...) \
  must(((int(*) parameters)find(driver, #name))(__VA_ARGS__), #name)

/* Only the management library knows this, and not every machine has it. */
static void print_release(void) {
  void *nvml = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
  char release[80];
  if (!nvml || ((int (*)(void))find(nvml, "nvmlInit_v2"))()) return;
  if (!((int (*)(char *, unsigned))find(nvml, "nvmlSystemGetDriverVersion"))(release,
                                                                             sizeof release))
    printf("release %s\n", release);
}

static void print_gpu(void *driver, int index) {
  int device = 0, major = 0, minor = 0;
  char name[256] = "";
  CALL(driver, cuDeviceGet, (int *, int), &device, index);
  CALL(driver, cuDeviceGetName, (char *, int, int), name, sizeof name, device);
  CALL(driver, cuDeviceGetAttribute, (int *, int, int), &major, CAPABILITY_MAJOR, device);
  CALL(driver, cuDeviceGetAttribute, (int *, int, int), &minor, CAPABILITY_MINOR, device);
  printf("gpu sm_%d%d %s\n", major, minor, name);
}

int main(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!driver) {
    printf("cannot load the driver: %s\n", dlerror());
    return 1;
  }
  int version = 0, count = 0;
  CALL(driver, cuDriverGetVersion, (int *), &version);
  printf("cuda %d.%d\n", version / 1000, version % 1000 / 10);
  print_release();
  CALL(driver, cuInit, (unsigned), 0);
  CALL(driver, cuDeviceGetCount, (int *), &count);
  for (int i = 0; i < count; i++) print_gpu(driver, i);
  if (!count) puts("the driver lists none");
  return !count;
}

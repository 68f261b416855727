/* Preloaded in place of cudart's registration and of the driver. It logs what is registered, and
 * saves the code. cudaMalloc stands for any use of the GPU. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "abi/state_v1.h"

struct handle {
  const struct fatbin_wrapper *wrapper;
  unsigned number;
  bool queued;
  struct handle *next;
};

static struct handle *handles;
static bool started;

static FILE *open_file(const char *name, const char *mode) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("SPY_FOLDER"), name);
  FILE *file = fopen(path, mode);
  if (!file) abort();
  return file;
}

static void record(const char *event, const struct handle *handle, const char *detail) {
  FILE *log = open_file("log", "a");
  fprintf(log, "%s %u %s\n", event, handle ? handle->number : 0, detail);
  fclose(log);
}

static uint64_t payload_size(const void *fatbin) { return ((const uint64_t *)fatbin)[1]; }

static void save(FILE *file, const void *fatbin) {
  fwrite(fatbin, 1, 16 + payload_size(fatbin), file);
}

/* As the driver does, this reads the list of sources only when the GPU is used. */
static void save_code(const struct handle *handle) {
  char name[32];
  snprintf(name, sizeof name, "%u.fatbin", handle->number);
  FILE *file = open_file(name, "w");
  const struct fatbin_wrapper *wrapper = handle->wrapper;
  save(file, wrapper->fatbin);
  for (size_t i = 0; !payload_size(wrapper->fatbin) && wrapper->sources[i]; i++)
    save(file, wrapper->sources[i]);
  fclose(file);
}

struct handle *__cudaRegisterFatBinary(const struct fatbin_wrapper *wrapper) {
  static unsigned count;
  struct handle *handle = malloc(sizeof *handle);
  if (!handle || wrapper->magic != FATBIN_WRAPPER_MAGIC) abort();
  *handle = (struct handle){wrapper, ++count, false, handles};
  handles = handle;
  record("register", handle, payload_size(wrapper->fatbin) ? "image" : "driver");
  return handle;
}

void __cudaUnregisterFatBinary(struct handle *handle) {
  struct handle **place = &handles;
  while (*place != handle) {
    if (!*place) abort();
    place = &(*place)->next;
  }
  if (handle->queued) abort(); /* as cudart 13.0 would, later */
  *place = handle->next;
  record("unregister", handle, "-");
  free(handle);
}

void __cudaRegisterFatBinaryEnd(struct handle *handle) { handle->queued = true; }

#define REGISTERS_SYMBOL(function)                                                                 \
  void function(struct handle *handle, void *host, void *device, const char *name) {               \
    (void)host, (void)device;                                                                      \
    record("symbol", handle, name);                                                                \
  }
REGISTERS_SYMBOL(__cudaRegisterFunction)
REGISTERS_SYMBOL(__cudaRegisterVar)
REGISTERS_SYMBOL(__cudaRegisterManagedVar)

char __cudaInitModule(struct handle *handle) { return (char)(handle != NULL); }

int cudaRuntimeGetVersion(int *version) {
  *version = 13000;
  return 0;
}

int cudaMalloc(void **memory, size_t size) {
  enum { NO_DEVICE = 100 };
  (void)memory, (void)size;
  started = true;
  for (const struct handle *handle = handles; handle; handle = handle->next) save_code(handle);
  record("use", NULL, "-");
  return NO_DEVICE;
}

int cuCtxGetCurrent(void **context) {
  enum { NOT_INITIALIZED = 3 };
  *context = NULL;
  return started ? 0 : NOT_INITIALIZED;
}

/* The driver's contexts and its linker. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spy.h"

_Thread_local uint64_t context = 1;
static _Thread_local uint64_t outer_context, pushed_over;
static _Atomic uint64_t last_context = 1;

void context_reset(void) { context = ++last_context; }

int cuCtxCreate_v2(void **created) {
  outer_context = context;
  context_reset();
  *created = &context;
  return 0;
}

int cuCtxPopCurrent_v2(void **popped) {
  context = pushed_over ? pushed_over : outer_context;
  pushed_over = 0;
  *popped = &context;
  return 0;
}

int cuCtxGetCurrent(void **current) {
  *current = NULL;
  return started ? 0 : NOT_INITIALIZED;
}

/* A context's handle points to its id. */
int cuCtxGetId(const uint64_t *given, uint64_t *id) {
  *id = given ? *given : context;
  return 0;
}

int cuStreamGetCtx(struct stream *stream, uint64_t **found) {
  *found = &stream->context;
  return 0;
}

int cuCtxPushCurrent_v2(const uint64_t *given) {
  pushed_over = context;
  context = *given;
  return 0;
}

int cuCtxGetDevice(int *device) { return *device = 0; }

/* Weak, so that a test can bring its own GPUs. */
__attribute__((weak)) int cuDeviceGetAttribute(int *value, int attribute) {
  enum { MAJOR = 75 };
  *value = attribute == MAJOR ? 9 : 0;
  return 0;
}

_Thread_local int capture_mode;

int cuThreadExchangeStreamCaptureMode(int *mode) {
  const int former = capture_mode;
  capture_mode = *mode;
  *mode = former;
  return 0;
}

int cuStreamCreate(void) { return 0; }
int cuStreamSynchronize(void) { return 0; }
int cuMemAlloc_v2(void) { return 0; }
int cuMemFree_v2(void) { return 0; }

int cuMemcpyDtoDAsync_v2(void *to, const void *from) {
  record(allocation_id(to) && allocation_id(from) ? "overwrite" : "wrong", NULL, "vtable");
  return 0;
}

int cuModuleGetLoadingMode(int *mode) {
  enum { EAGER = 1, LAZY = 2 };
  *mode = getenv("SPY_EAGER") ? EAGER : LAZY;
  return 0;
}

int cuPointerGetAttribute(uint64_t *id, int attribute, const void *address) {
  (void)attribute;
  *id = allocation_id(address);
  return *id ? 0 : INVALID_VALUE;
}

/* nvlink plays the driver's linker. */
struct linker {
  char *words[1024];
  size_t count;
};

int cuLinkCreate_v2(unsigned count, void *options, void *values, struct linker **linker) {
  (void)count, (void)options, (void)values;
  static const struct linker start = {{"env", "-u", "LD_PRELOAD", "rdclink", "link", "-cubin",
                                       "-arch=sm_90", "-Xnvlink=-ignore-host-info", "-o",
                                       "late.cubin"},
                                      10};
  *linker = malloc(sizeof start);
  if (!*linker) abort();
  **linker = start;
  return 0;
}

int cuLinkAddData_v2(struct linker *linker, int kind, const void *code) {
  enum { PTX = 1 };
  char name[32];
  snprintf(name, sizeof name, "late%zu.%s", linker->count, kind == PTX ? "ptx" : "fatbin");
  FILE *file = open_file(name, "w");
  if (kind == PTX)
    fputs(code, file);
  else
    save(file, code);
  fclose(file);
  return asprintf(&linker->words[linker->count++], "%s/%s", getenv("SPY_FOLDER"), name) < 0;
}

int cuLinkComplete(struct linker *linker, void **cubin, size_t *size) {
  static char contents[8 << 20];
  record("link", NULL, "-");
  pid_t child;
  int status = 1;
  if (!posix_spawnp(&child, "env", NULL, NULL, linker->words, environ)) waitpid(child, &status, 0);
  FILE *file = status ? NULL : fopen("late.cubin", "r");
  if (!file) return 1;
  *size = fread(contents, 1, sizeof contents, file);
  *cubin = contents;
  return fclose(file);
}

int cuLinkDestroy(struct linker *linker) {
  free(linker);
  return 0;
}

int cuModuleLoadDataEx(void **module, const void *cubin, unsigned count, const int *options,
                       void **values) {
  (void)cubin, (void)options;
  for (size_t i = 0; count && i < (size_t)values[2]; i++) {
    const char *name = ((const char **)values[0])[i], *counted = getenv("SPY_COUNTS");
    int *address = ((int **)values[1])[i];
    record(allocation_id(address) ? "guest" : "wrong", NULL, name);
    if (counted && !strcmp(name, counted)) *module = address;
  }
  return 0;
}

/* Of a guest, which has only the variable that it counts in. */
static int *guest_count;

int cuModuleGetFunction(void **function, void *module) {
  *function = guest_count = module;
  return 0;
}

/* The only library that is loaded through the driver has the kernel that refreshes mirrors. */
static char refresh_kernel;

int cuLibraryLoadData(void **library) { return !(*library = &refresh_kernel); }
int cuLibraryGetKernel(void **kernel, void *library) { return !(*kernel = library); }

static void refresh(void *const *constants, unsigned count) {
  record("refresh", NULL, "-");
  for (; count--; constants += 3) {
    const size_t size = (size_t)constants[2];
    memcpy(constants[0], constants[1], size < VARIABLE_SIZE ? size : VARIABLE_SIZE);
  }
}

int cuLaunchKernel(void *function, unsigned columns, unsigned rows, unsigned layers, unsigned x,
                   unsigned y, unsigned z, unsigned shared, void *stream, void **arguments) {
  (void)columns, (void)layers, (void)x, (void)y, (void)z, (void)shared, (void)stream;
  if (function == &refresh_kernel)
    refresh(arguments[0], rows);
  else if (function == guest_count)
    ++*guest_count;
  else
    return launch_by_handle(function, arguments);
  return 0;
}

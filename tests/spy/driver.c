/* The driver's contexts and its linker. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spy.h"

_Thread_local uint64_t context = 1;
static _Thread_local uint64_t outer_context;
static _Atomic uint64_t last_context = 1;

void context_reset(void) { context = ++last_context; }

int cuCtxCreate_v2(void **created) {
  outer_context = context;
  context_reset();
  *created = &context;
  return 0;
}

int cuCtxPopCurrent_v2(void **popped) {
  context = outer_context;
  *popped = &context;
  return 0;
}

int cuCtxGetCurrent(void **current) {
  *current = NULL;
  return started ? 0 : NOT_INITIALIZED;
}

int cuCtxGetId(void *given, uint64_t *id) {
  *id = context;
  return given ? INVALID_VALUE : 0;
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

int cuModuleGetFunction(void **function, void *module) {
  *function = module;
  return 0;
}

/* A guest's kernel counts, as any other. */
int cuLaunchKernel(int *function) {
  ++*function;
  return 0;
}

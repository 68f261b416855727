/* Preloaded in place of cudart and of the driver. It logs what is registered, and saves the code.
 *
 * It reads what they read, when they do: a link is loaded at the first launch of one of its
 * kernels, and not when the driver starts. SPY_CUDA=12 plays cudart 12, which needs each
 * registration ended. Every launch fails, since there is no GPU. */
#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "abi/state_v1.h"

enum { NOT_INITIALIZED = 3, INVALID_SYMBOL = 13, INVALID_FUNCTION = 98, NO_DEVICE = 100 };

struct handle {
  const void *wrapper;
  unsigned number;
  bool queued, loaded;
  struct handle *next;
};

struct symbol {
  const void *host;
  struct handle *handle;
  struct symbol *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct handle *handles;
static struct symbol *symbols;
static bool started;

static int major_version(void) {
  const char *version = getenv("SPY_CUDA");
  return version && !strcmp(version, "12") ? 12 : 13;
}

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

static void load(struct handle *handle) {
  if (handle->loaded) return;
  handle->loaded = true;
  struct fatbin_wrapper wrapper;
  memcpy(&wrapper, handle->wrapper, offsetof(struct fatbin_wrapper, sources));
  if (wrapper.magic != FATBIN_WRAPPER_MAGIC) abort();
  const bool is_image = payload_size(wrapper.fatbin);
  if (!is_image) memcpy(&wrapper, handle->wrapper, sizeof wrapper);
  /* The driver opens its compiler here. SPY_SLOW leaves time for another thread's dlopen. */
  if (!is_image && getenv("SPY_SLOW")) {
    usleep(100 * 1000);
    dlopen("libm.so.6", RTLD_LAZY);
  }
  char name[32];
  snprintf(name, sizeof name, "%u.fatbin", handle->number);
  FILE *file = open_file(name, "w");
  save(file, wrapper.fatbin);
  for (size_t i = 0; !is_image && wrapper.sources[i]; i++) save(file, wrapper.sources[i]);
  fclose(file);
  record("load", handle, is_image ? "image" : "driver");
}

struct handle *__cudaRegisterFatBinary(const void *wrapper) {
  static atomic_uint count;
  static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
  struct handle *handle = malloc(sizeof *handle);
  if (!handle) abort();
  pthread_mutex_lock(&list_lock);
  *handle = (struct handle){wrapper, ++count, false, false, handles};
  handles = handle;
  pthread_mutex_unlock(&list_lock);
  record("register", handle, "-");
  return handle;
}

void __cudaUnregisterFatBinary(struct handle *handle) {
  pthread_mutex_lock(&lock);
  struct handle **place = &handles;
  while (*place != handle) {
    if (!*place) abort();
    place = &(*place)->next;
  }
  /* As each of them would, later. nvcc's own wrappers, which are aligned, go only at exit. */
  if ((uintptr_t)handle->wrapper % 8 && (major_version() == 13) == handle->queued) abort();
  *place = handle->next;
  for (struct symbol **each = &symbols; *each;) {
    struct symbol *symbol = *each;
    if (symbol->handle != handle) {
      each = &symbol->next;
      continue;
    }
    *each = symbol->next;
    free(symbol);
  }
  record("unregister", handle, "-");
  free(handle);
  pthread_mutex_unlock(&lock);
}

void __cudaRegisterFatBinaryEnd(struct handle *handle) { handle->queued = true; }

static void add_symbol(struct handle *handle, const void *host, const char *name) {
  pthread_mutex_lock(&lock);
  struct symbol **end = &symbols;
  while (*end) end = &(*end)->next;
  *end = malloc(sizeof **end);
  if (!*end) abort();
  **end = (struct symbol){host, handle, NULL};
  record("symbol", handle, name);
  pthread_mutex_unlock(&lock);
}

#define REGISTERS_SYMBOL(function)                                                                 \
  void function(struct handle *handle, void *host, void *device, const char *name) {               \
    (void)device;                                                                                  \
    add_symbol(handle, host, name);                                                                \
  }
REGISTERS_SYMBOL(__cudaRegisterFunction)
REGISTERS_SYMBOL(__cudaRegisterVar)
REGISTERS_SYMBOL(__cudaRegisterManagedVar)

char __cudaInitModule(struct handle *handle) { return (char)(handle != NULL); }

int cudaRuntimeGetVersion(int *version) {
  *version = 1000 * major_version();
  return 0;
}

int cudaMalloc(void **memory, size_t size) {
  (void)size;
  started = true;
  *memory = NULL;
  return 0;
}

int cudaMemset(void *memory, int value, size_t size) {
  (void)memory, (void)value, (void)size;
  return 0;
}

int cudaFree(void *memory) {
  (void)memory;
  started = true;
  return 0;
}

int __cudaGetKernel(const void **kernel, const void *host) {
  *kernel = host;
  return 0;
}

/* The first registration of an address wins. */
int cudaLaunchKernel(const void *host) {
  pthread_mutex_lock(&lock);
  started = true;
  const struct symbol *symbol = symbols;
  while (symbol && symbol->host != host) symbol = symbol->next;
  const bool known = symbol && (symbol->handle->queued || major_version() == 13);
  if (known) load(symbol->handle);
  record(known ? "launch" : "failure", known ? symbol->handle : NULL, "-");
  pthread_mutex_unlock(&lock);
  return known ? NO_DEVICE : INVALID_FUNCTION;
}

int __cudaLaunchKernel(const void *kernel) { return cudaLaunchKernel(kernel); }

int cudaGetSymbolAddress(void **address, const void *host) {
  *address = &started;
  return cudaLaunchKernel(host) == NO_DEVICE ? 0 : INVALID_SYMBOL;
}

void __cudaRegisterHostVar(const struct handle *handle, const char *name) {
  record("bound", handle, name);
}

int cudaPeekAtLastError(void) { return 0; }

int cudaGetLastError(void) { return NO_DEVICE; }

int cuCtxGetCurrent(void **context) {
  *context = NULL;
  return started ? 0 : NOT_INITIALIZED;
}

int cuModuleGetLoadingMode(int *mode) {
  enum { LAZY = 2 };
  *mode = LAZY;
  return 0;
}

int cuCtxGetId(void *context, uint64_t *id) {
  (void)context;
  *id = 1;
  return 0;
}

int cuPointerGetAttribute(uint64_t *id) {
  *id = 1;
  return 0;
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
  for (size_t i = 0; count && i < (size_t)values[2]; i++)
    record("guest", NULL, ((const char **)values[0])[i]);
  *module = &started;
  return 0;
}

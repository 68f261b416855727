/* The functions of cudart that take a kernel or a variable, with its streams and graphs. Each is
 * written from CUDA's own declaration, and checks the arguments that a stand-in could lose. */
#include "spy.h"

struct dim3 {
  unsigned x, y, z;
};

struct kernel_parameters {
  const void *kernel;
  struct dim3 grid, block;
  unsigned shared_size;
  void **arguments, **extra;
};

/* As cudaGraphNodeParams, for the type 0. */
struct any_parameters {
  int type, reserved[3];
  struct kernel_parameters kernel;
};

/* A launch or a copy. It is the whole of a graph, since no test needs more. */
struct work {
  const struct symbol *kernel;
  void *to;
  const void *from;
  size_t size;
};

/* A CUfunction serves in one context. A CUkernel has none here, and serves in all. */
static struct function {
  const void *host;
  uint64_t context;
} functions[256];
static _Atomic size_t function_count;

static _Thread_local int last_error;
#define CALLED(...) (record("call", NULL, __func__), failing(__VA_ARGS__))
static int failing(int error) { return error ? last_error = error : 0; }

static int run(const struct work *work) {
  const char *counted = getenv("SPY_COUNTS");
  if (!work->kernel) memcpy(work->to, work->from, work->size);
  if (work->kernel && !counted) return NO_DEVICE;
  const int value = work->kernel ? ++*(int *)variable_memory(work->kernel->handle, counted) : 0;
  const char *read = getenv("SPY_READS");
  if (work->kernel && work->to)
    *(int *)work->to = read ? *(int *)variable_memory(work->kernel->handle, read) : value;
  return 0;
}

/* Work runs in the context of its stream. The small numbers name the default streams. */
static int submit(const struct work *work, struct stream *stream) {
  if ((uintptr_t)stream < 16) return run(work);
  if (stream->context != context) record("wrong", NULL, "stream");
  if (!stream->captured) return run(work);
  *stream->captured = *work;
  return 0;
}

static const struct symbol *kernel_of(const void *host) {
  for (size_t i = 0; i < function_count; i++)
    if (host == &functions[i])
      return !functions[i].context || functions[i].context == context
                 ? symbol_use(functions[i].host)
                 : NULL;
  return symbol_use(host);
}

static int plan_launch(struct work *work, const struct kernel_parameters *given) {
  *work = (struct work){kernel_of(given->kernel), NULL, NULL, 0};
  if (!work->kernel) return INVALID_FUNCTION;
  const char *name = work->kernel->name;
  const bool has_arguments = name[strlen(name) - 1] != 'v';
  if (getenv("SPY_COUNTS") && has_arguments) work->to = *(void **)given->arguments[0];
  return given->grid.z == 1 && given->block.z == 1 ? 0 : INVALID_VALUE;
}

static int launch(struct kernel_parameters given, struct stream *stream) {
  struct work work;
  const int error = plan_launch(&work, &given);
  return error ? error : submit(&work, stream);
}

#define LAUNCHES(name)                                                                       \
  int name(const void *kernel, struct dim3 grid, struct dim3 block, void **arguments,        \
           size_t shared, struct stream *stream) {                                           \
    return CALLED(                                                                           \
        launch((struct kernel_parameters){kernel, grid, block, shared, arguments}, stream)); \
  }
#define LAUNCHES_AS_CONFIGURED(name)                                                        \
  int name(const struct configuration *given, const void *kernel, void **arguments) {       \
    return CALLED(                                                                          \
        launch((struct kernel_parameters){kernel, given->grid, given->block, 0, arguments}, \
               given->stream));                                                             \
  }
struct configuration {
  struct dim3 grid, block;
  size_t shared_size;
  struct stream *stream;
};
LAUNCHES(cudaLaunchKernel)
LAUNCHES(cudaLaunchKernel_ptsz)
LAUNCHES(cudaLaunchCooperativeKernel)
LAUNCHES(cudaLaunchCooperativeKernel_ptsz)
LAUNCHES(__cudaLaunchKernel)
LAUNCHES(__cudaLaunchKernel_ptsz)
LAUNCHES_AS_CONFIGURED(cudaLaunchKernelExC)
LAUNCHES_AS_CONFIGURED(cudaLaunchKernelExC_ptsz)

int __cudaGetKernel(const void **kernel, const void *host) {
  *kernel = host;
  return CALLED(0);
}

static int make_handle(const void **handle, const void *host, uint64_t only_in) {
  struct function *made = &functions[function_count++];
  *made = (struct function){host, only_in};
  *handle = made;
  return symbol_use(host) ? 0 : INVALID_FUNCTION;
}

int cudaGetKernel(const void **kernel, const void *host) {
  return CALLED(make_handle(kernel, host, 0));
}

int cudaGetFuncBySymbol(const void **function, const void *host) {
  return CALLED(make_handle(function, host, context));
}

int launch_by_handle(const void *handle, void **arguments) {
  return launch((struct kernel_parameters){handle, {1, 1, 1}, {1, 1, 1}, 0, arguments}, NULL);
}

/* Every question about a kernel has the answer 1. */
static int answer(int *result, const void *kernel) {
  if (result) *result = 1;
  return kernel_of(kernel) ? 0 : INVALID_FUNCTION;
}
#define TELLS(name) \
  int name(int *result, const void *kernel) { return CALLED(answer(result, kernel)); }
#define SETS(name) \
  int name(const void *kernel) { return CALLED(answer(NULL, kernel)); }
TELLS(cudaFuncGetAttributes)
TELLS(cudaOccupancyAvailableDynamicSMemPerBlock)
TELLS(cudaOccupancyMaxActiveBlocksPerMultiprocessor)
TELLS(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
TELLS(cudaOccupancyMaxActiveClusters)
TELLS(cudaOccupancyMaxPotentialClusterSize)
SETS(cudaFuncSetAttribute)
SETS(cudaKernelSetAttributeForDevice)
SETS(cudaFuncSetCacheConfig)
SETS(cudaFuncSetSharedMemConfig)

int cudaFuncGetName(const char **name, const void *kernel) {
  *name = kernel_of(kernel) ? kernel_of(kernel)->name : NULL;
  return CALLED(*name ? 0 : INVALID_FUNCTION);
}

int cudaFuncGetParamCount(const void *kernel, int *count) { return CALLED(answer(count, kernel)); }

int cudaLaunchCooperativeKernelMultiDevice(const void *const *first) {
  return CALLED(answer(NULL, *first));
}

int cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, int *size) {
  *offset = index;
  return CALLED(answer(size, kernel));
}

/* A graph, its node and what is instantiated from it are all one `struct work`. */
int cudaGraphCreate(struct work **graph) { return !(*graph = allocate(sizeof **graph)); }
int cudaGraphInstantiate(struct work **ready, struct work *graph) { return !(*ready = graph); }
int cudaGraphLaunch(const struct work *ready, struct stream *stream) {
  return submit(ready, stream);
}

int cudaGraphAddKernelNode(struct work **node, struct work *graph, void *needs, size_t need_count,
                           const struct kernel_parameters *given) {
  return CALLED(needs || need_count ? INVALID_VALUE : plan_launch(*node = graph, given));
}
int cudaGraphKernelNodeSetParams(struct work *node, const struct kernel_parameters *given) {
  return CALLED(plan_launch(node, given));
}
int cudaGraphKernelNodeGetParams(const struct work *node, struct kernel_parameters *found) {
  found->kernel = symbol_first_copy(node->kernel)->host;
  return CALLED(0);
}
int cudaGraphNodeGetParams(const struct work *node, struct any_parameters *found) {
  *found = (struct any_parameters){.kernel.kernel = symbol_first_copy(node->kernel)->host};
  return CALLED(0);
}
int cudaGraphAddDependencies(void) { return CALLED(0); }
int cudaGraphAddDependencies_v2(void) { return CALLED(0); }
int cudaGraphExecKernelNodeSetParams(struct work *ready, struct work *node,
                                     const struct kernel_parameters *given) {
  return CALLED(ready == node ? plan_launch(node, given) : INVALID_VALUE);
}
int cudaGraphAddNode_v2(struct work **node, struct work *graph, void *needs, void *edges,
                        size_t need_count, const struct any_parameters *given) {
  if (needs || edges || need_count) return INVALID_VALUE;
  return CALLED(plan_launch(*node = graph, &given->kernel));
}
/* cudart 12 has no edges here, so its last two arguments come one earlier. */
int cudaGraphAddNode(struct work **node, struct work *graph, void *needs, void *edges,
                     const struct any_parameters *fifth, const struct any_parameters *sixth) {
  const struct any_parameters *given = major_version() == 12 ? fifth : sixth;
  return CALLED(needs || edges ? INVALID_VALUE : plan_launch(*node = graph, &given->kernel));
}
int cudaGraphNodeSetParams(struct work *node, const struct any_parameters *given) {
  return CALLED(plan_launch(node, &given->kernel));
}
int cudaGraphExecNodeSetParams(struct work *ready, struct work *node,
                               const struct any_parameters *given) {
  return CALLED(ready == node ? plan_launch(node, &given->kernel) : INVALID_VALUE);
}

/* NULL if cudart would not find it. */
static char *memory_of(const void *host) {
  const struct symbol *symbol = symbol_use(host);
  const char *dropped = getenv("SPY_DROPS");
  if (!symbol) return NULL;
  if (dropped && !symbol->handle->is_late && !strcmp(symbol->name, dropped)) return NULL;
  return variable_memory(symbol->handle, symbol->name);
}

int cudaGetSymbolAddress(void **address, const void *host) {
  return CALLED((*address = memory_of(host)) ? 0 : INVALID_SYMBOL);
}

int cudaGetSymbolSize(size_t *size, const void *host) {
  *size = VARIABLE_SIZE;
  return CALLED(memory_of(host) ? 0 : INVALID_SYMBOL);
}

#define COPY void *to, const void *from, size_t size, size_t offset, int kind
enum { TO_DEVICE = 1, TO_HOST = 2 };

static int plan_copy(struct work *work, int direction, COPY) {
  char *memory = memory_of(direction == TO_DEVICE ? to : from);
  if (!memory) return INVALID_SYMBOL;
  if (kind != direction || offset + size > VARIABLE_SIZE) return INVALID_VALUE;
  *work = direction == TO_DEVICE ? (struct work){NULL, memory + offset, from, size}
                                 : (struct work){NULL, to, memory + offset, size};
  return 0;
}

static int copy(struct stream *stream, int direction, COPY) {
  struct work work;
  const int error = plan_copy(&work, direction, to, from, size, offset, kind);
  return error ? error : submit(&work, stream);
}

#define GIVEN to, from, size, offset, kind
#define COPIES(Way, direction)                                                             \
  int cudaMemcpy##Way(COPY) { return CALLED(copy(NULL, direction, GIVEN)); }               \
  int cudaMemcpy##Way##_ptds(COPY) { return CALLED(copy(NULL, direction, GIVEN)); }        \
  int cudaMemcpy##Way##Async(COPY, struct stream *in) {                                    \
    return CALLED(copy(in, direction, GIVEN));                                             \
  }                                                                                        \
  int cudaMemcpy##Way##Async_ptsz(COPY, struct stream *in) {                               \
    return CALLED(copy(in, direction, GIVEN));                                             \
  }                                                                                        \
  int cudaGraphAddMemcpyNode##Way(struct work **node, struct work *graph, void *needs,     \
                                  size_t need_count, COPY) {                               \
    return CALLED(needs || need_count ? INVALID_VALUE                                      \
                                      : plan_copy(*node = graph, direction, GIVEN));       \
  }                                                                                        \
  int cudaGraphMemcpyNodeSetParams##Way(struct work *node, COPY) {                         \
    return CALLED(plan_copy(node, direction, GIVEN));                                      \
  }                                                                                        \
  int cudaGraphExecMemcpyNodeSetParams##Way(struct work *ready, struct work *node, COPY) { \
    return CALLED(ready == node ? plan_copy(node, direction, GIVEN) : INVALID_VALUE);      \
  }
COPIES(ToSymbol, TO_DEVICE)
COPIES(FromSymbol, TO_HOST)

int cudaStreamCreate(struct stream **stream) {
  *stream = allocate(sizeof **stream);
  (*stream)->context = context;
  return 0;
}

atomic_uint captures;

int cudaStreamBeginCapture(struct stream *stream) {
  captures++;
  return cudaGraphCreate(&stream->captured);
}

int cudaStreamEndCapture(struct stream *stream, struct work **graph) {
  captures--;
  *graph = stream->captured;
  stream->captured = NULL;
  return 0;
}

int cudaMalloc(void **memory, size_t size) {
  unload_queued();
  started = true;
  *memory = getenv("SPY_COUNTS") ? allocate(size) : NULL;
  return 0;
}

int cudaFree(void *memory) {
  unload_queued();
  started = true;
  free(memory);
  return 0;
}

int cudaMemset(void *memory, int value, size_t size) {
  if (memory) memset(memory, value, size);
  return 0;
}

int cudaMemcpy(void *to, const void *from, size_t size) {
  return to && from ? run(&(struct work){NULL, to, from, size}) : NO_DEVICE;
}

int cudaDeviceReset(void) {
  context_reset();
  return 0;
}

int cudaDeviceSynchronize(void) { return 0; }
int cudaPeekAtLastError(void) { return last_error; }

int cudaGetLastError(void) {
  const int error = last_error;
  last_error = 0;
  return error;
}

int cudaRuntimeGetVersion(int *version) {
  *version = 1000 * major_version();
  return 0;
}

/* With a default stream for each thread, these have other names. */
#define ALSO(name, suffix) __typeof__(name) name##suffix __attribute__((alias(#name)))
ALSO(cudaMemcpy, _ptds);
ALSO(cudaMemset, _ptds);
ALSO(cudaGraphLaunch, _ptsz);
ALSO(cudaStreamBeginCapture, _ptsz);
ALSO(cudaStreamEndCapture, _ptsz);

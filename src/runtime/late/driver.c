/* What a late link asks the driver about contexts. cudart has no functions for these questions, and
 * the user's link line need not name the driver, so its functions are looked up. */
#include "runtime/late/driver.h"

#include "runtime/core/cudart.h"
#include "runtime/core/loader.h"
#include "runtime/core/message.h"

static int not_supported(void) { return CUDA_ERROR_NOT_SUPPORTED; }

uintptr_t driver_function(_Atomic uintptr_t *found, const char *name) {
  if (!*found) *found = loader_driver_function(name);
  return *found ? *found : (uintptr_t)not_supported;
}

/* To ask about the legacy stream would end a capture in any other. */
void *driver_context_of(void *stream) {
  void *context = NULL;
  if ((uintptr_t)stream <= (uintptr_t)PER_THREAD_STREAM) return NULL;
  return DRIVER(cuStreamGetCtx, void *, void **)(stream, &context) ? NULL : context;
}

static uint64_t id_of_context(void *context) {
  uint64_t id = 0;
  return DRIVER(cuCtxGetId, void *, uint64_t *)(context, &id) ? 0 : id + 1;
}

uint64_t driver_context_id(void *context) {
  const uint64_t id = id_of_context(context);
  if (id || context) return id;
  const struct errand errand = driver_begin_errand(NULL);
  const int error = cudaFree(NULL);
  driver_end_errand(errand);
  return error ? 0 : id_of_context(NULL);
}

uint64_t driver_buffer_id(const void *address) {
  enum { BUFFER_ID = 7 };
  uint64_t id = 0;
  if (DRIVER(cuPointerGetAttribute, void *, int, const void *)(&id, BUFFER_ID, address)) return 0;
  return id + 1;
}

int driver_device(void) {
  int device = 0;
  return DRIVER(cuCtxGetDevice, int *)(&device) ? -1 : device;
}

uint32_t driver_architecture(void) {
  enum { MAJOR = 75, MINOR };
  const int device = driver_device();
  int major = 0, minor = 0;
  int (*get)(int *, int, int) = DRIVER(cuDeviceGetAttribute, int *, int, int);
  if (device < 0 || get(&major, MAJOR, device) || get(&minor, MINOR, device)) return 0;
  return (uint32_t)(10 * major + minor);
}

bool driver_loads_eagerly(void) {
  enum { LAZY = 2 };
  int mode = 0;
  DRIVER(cuModuleGetLoadingMode, int *)(&mode);
  return mode != LAZY || setting_is("CUDA_MODULE_DATA_LOADING", "EAGER");
}

static bool exchange_capture_mode(int *mode) {
  return !DRIVER(cuThreadExchangeStreamCaptureMode, int *)(mode);
}

struct errand driver_begin_errand(void *context) {
  enum { RELAXED = 2 };
  struct errand errand = {.capture_mode = RELAXED};
  errand.is_relaxed = exchange_capture_mode(&errand.capture_mode);
  errand.has_pushed = context && !DRIVER(cuCtxPushCurrent_v2, void *)(context);
  return errand;
}

void driver_end_errand(struct errand errand) {
  void *context;
  if (errand.has_pushed) DRIVER(cuCtxPopCurrent_v2, void **)(&context);
  if (errand.is_relaxed) exchange_capture_mode(&errand.capture_mode);
}

/* cuCtxSynchronize would end every capture. To free memory waits too, and ends none. */
static bool wait_for_context(void) {
  void *memory = NULL;
  return !DRIVER(cuMemAlloc_v2, void **, size_t)(&memory, 1) &&
         !DRIVER(cuMemFree_v2, void *)(memory);
}

bool driver_run_alone(bool (*work)(void *stream, void *context), void *context) {
  enum { NON_BLOCKING = 1 };
  const struct errand errand = driver_begin_errand(NULL);
  void *stream = NULL;
  const bool is_done = wait_for_context() &&
                       !DRIVER(cuStreamCreate, void **, unsigned)(&stream, NON_BLOCKING) &&
                       work(stream, context) && !DRIVER(cuStreamSynchronize, void *)(stream);
  if (stream) DRIVER(cuStreamDestroy_v2, void *)(stream);
  driver_end_errand(errand);
  return is_done;
}

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* One that the driver lacks gives an error. The first call for a `found` waits for the loader. */
uintptr_t driver_function(_Atomic uintptr_t *found, const char *name);
/* As in DRIVER(cuCtxGetId, void *, uint64_t *)(NULL, &id). Each returns a CUresult. */
#define DRIVER(name, ...)                    \
  ((int (*)(__VA_ARGS__)) __extension__({    \
    static _Atomic uintptr_t found_function; \
    driver_function(&found_function, #name); \
  }))

/* How the runtime's API and the driver's name the default streams. */
#define LEGACY_STREAM ((void *)1)
#define PER_THREAD_STREAM ((void *)2)

/* The context of a stream; NULL for a default stream, whose context is the current one. */
void *driver_context_of(void *stream);
/* That of the current context, or -1. */
int driver_device(void);
/* Never the same for two contexts. NULL is the current one, which it starts if need be. 0 for none.
 */
uint64_t driver_context_id(void *context);
/* Never the same for two allocations. 0 if there is none at this address. */
uint64_t driver_buffer_id(const void *address);
/* As 90 for the GPU of the current context; 0 if there is none. */
uint32_t driver_architecture(void);
/* Whether a new context would load all the code that is registered. */
bool driver_loads_eagerly(void);

/* Runs `work` in a stream of its own, after all that the current context was given before, and
 * waits for it. Returns whether all went well. It does no harm to a capture. */
bool driver_run_alone(bool (*work)(void *stream, void *context), void *context);

/* Between these two, the context is current, unless it is NULL. And the thread may load code
 * without harm to a graph that is being captured. */
struct errand {
  bool has_pushed, is_relaxed;
  int capture_mode;
};
struct errand driver_begin_errand(void *context);
void driver_end_errand(struct errand errand);

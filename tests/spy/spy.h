/* The spy is preloaded in place of cudart and of the driver, so that tests can run with no GPU.
 *
 * It logs what is registered, and saves the code. It reads what they read, when they do: a link is
 * loaded at the first use of one of its symbols, and not when the driver starts. Each variable has
 * memory of its own in each context, and a link that is bound to the wrong memory is logged.
 *
 *   SPY_CUDA=12      plays cudart 12, which needs each registration ended
 *   SPY_COUNTS=NAME  each kernel adds 1 to its link's variable NAME, and stores that through its
 *                    first argument. Without this, every launch fails
 *   SPY_READS=NAME   with SPY_COUNTS, a kernel stores this variable of its link instead
 *   SPY_DROPS=NAME   links that are not late lack this variable, as if nothing in them used it
 *   SPY_MANAGED=NAME this variable is managed, which in a late link only the cubin shows
 *   SPY_EAGER=1      the driver says that it loads eagerly
 *   SPY_SLOW=1       a first launch takes long enough for another thread's dlopen to meet it */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/state.h"

#pragma GCC visibility push(hidden)

enum {
  INVALID_VALUE = 1,
  NOT_INITIALIZED = 3,
  INVALID_SYMBOL = 13,
  INVALID_FUNCTION = 98,
  NO_DEVICE = 100,
  VARIABLE_SIZE = 64,
};

struct stream {
  uint64_t context;
  struct work *captured;
};

struct handle {
  const void *wrapper;
  unsigned number;
  unsigned queued; /* times */
  bool loaded, is_late;
  struct handle *next;
};

/* A kernel or variable, as it was registered. */
struct symbol {
  const void *host;
  struct handle *handle;
  char *name;
  bool is_managed;
  struct symbol *next;
};

extern bool started;
extern atomic_uint captures;           /* that are under way */
extern _Thread_local int capture_mode; /* 0 is the global one */
extern _Thread_local uint64_t context; /* the current one */

int major_version(void);
void *allocate(size_t size);
FILE *open_file(const char *name, const char *mode);
void record(const char *event, const struct handle *handle, const char *detail);
void save(FILE *file, const void *code);
/* Loads its link in the current context. NULL if cudart would not know the address. */
const struct symbol *symbol_use(const void *host);
/* The first that its link has of this name, which is the one that cudart reads back from a graph.
 */
const struct symbol *symbol_first_copy(const struct symbol *symbol);
/* cudart only queues the unloading of a link. Its next call does that, which a capture forbids. */
void unload_queued(void);
/* The memory that a link uses for a variable, in the current context. */
char *variable_memory(const struct handle *handle, const char *name);
/* The same for every address of an allocation; 0 for none. */
uint64_t allocation_id(const void *address);
void context_reset(void);
/* As the driver launches a CUkernel or a CUfunction of cudart's. */
int launch_by_handle(const void *handle, void **arguments);

#pragma GCC visibility pop

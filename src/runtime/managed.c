/* Host code reaches a __managed__ variable through a pointer, which cudart fills in when it loads
 * the link. It passes over one that is registered after that. So rdclink gives these two functions
 * the names of cudart's, weak and hidden, and they fill in what is missing through a second,
 * ordinary registration. A static cudart overrides them: see must_wait in arrival.c. */
#include <stdlib.h>

#include "runtime/runtime.h"

typedef void register_managed_function(void **handle, void **pointer, char *address,
                                       const char *name, int external, size_t size, int constant,
                                       int global);
register_managed_function rdclink_register_managed;
char rdclink_init_module(void **handle);

#pragma GCC visibility push(default)
register_managed_function __cudaRegisterManagedVar;
void __cudaRegisterVar(void **handle, void *host, char *address, const char *name, int external,
                       size_t size, int constant, int global);
int cudaGetSymbolAddress(void **address, const void *host);
#pragma GCC visibility pop

static void *_Atomic real_register, *_Atomic real_init;

bool managed_calls_are_seen(void) {
  register_managed_function *volatile called = __cudaRegisterManagedVar;
  return called == rdclink_register_managed;
}

/* By name alone, the loader might answer with another cudart's. */
void managed_find_cudart(void) {
  Dl_info cudart;
  if (real_init || !dladdr(*(void **)&rdclink_own_state.cudart, &cudart)) return;
  void *library = dlopen(cudart.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  real_register = dlsym(library, "__cudaRegisterManagedVar");
  real_init = dlsym(library, "__cudaInitModule");
  if (library) dlclose(library);
}

static struct rdclink_link *link_of(void **handle) {
  struct rdclink_link *link = rdclink_own_state.link;
  return link && link->handle == handle ? link : NULL;
}

void rdclink_register_managed(void **handle, void **pointer, char *address, const char *name,
                              int external, size_t size, int constant, int global) {
  if (refusal_owns(handle)) {
    /* Its kernels fail, but its host code must not crash. */
    if (!*pointer) *pointer = calloc(1, size);
    return;
  }
  managed_find_cudart();
  register_managed_function *forward;
  *(void **)&forward = real_register;
  forward(handle, pointer, address, name, external, size, constant, global);
  struct rdclink_link *link = link_of(handle);
  struct rdclink_managed *variable = link ? malloc(sizeof *variable) : NULL;
  if (!variable) return;
  *variable = (struct rdclink_managed){pointer, address, size, false, link->managed};
  link->managed = variable;
}

void managed_fill_in(struct rdclink_link *link) {
  for (struct rdclink_managed *each = link->managed; link->managed_in_use && each;
       each = each->next) {
    if (*each->pointer) continue;
    atomic_uint *lock = process_lock();
    if (!each->registered_again) {
      __cudaRegisterVar(link->handle, each, each->name, each->name, 0, each->size, 0, 0);
      link_announce(link);
    }
    each->registered_again = true;
    process_unlock(lock);
    cudaGetSymbolAddress(each->pointer, each);
  }
}

/* Each source file calls this before its first use of a managed variable. */
char rdclink_init_module(void **handle) {
  if (!handle || refusal_owns(handle)) return 0;
  managed_find_cudart();
  char (*forward)(void **);
  *(void **)&forward = real_init;
  const char loaded = forward(handle);
  struct rdclink_link *link = link_of(handle);
  if (loaded && link) {
    link->managed_in_use = true;
    managed_fill_in(link);
  }
  return loaded;
}

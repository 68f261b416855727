/* The registration code calls dlopen and starts threads, but may count on nothing but libc being on
 * the user's link line. Before glibc 2.34 those functions are in libdl and libpthread. cudart loads
 * both, but some linkers leave a weak reference null for good if the line does not name them. So a
 * null one is looked up by hand, among the loaded files. */
#include "runtime/core/loader.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

#include "runtime/core/object.h"

#pragma weak dlopen
#pragma weak dlsym
#pragma weak dlvsym
#pragma weak dlerror
#pragma weak pthread_create
#pragma weak pthread_detach
#pragma weak pthread_timedjoin_np

typedef void any_function(void);

struct function_search {
  const char *name;
  uintptr_t found;
};

static bool search_old_libraries(const struct object *object, void *data) {
  struct function_search *search = data;
  const char *soname = object_soname(object);
  if (strcmp(soname, "libdl.so.2") != 0 && strcmp(soname, "libpthread.so.0") != 0 &&
      strcmp(soname, "libc.so.6") != 0)
    return false;
  const Elf64_Sym *symbols;
  for (size_t i = 1, count = object_symbols(object, &symbols); i < count && !search->found; i++)
    if (symbols[i].st_shndx != SHN_UNDEF &&
        !strcmp(object->strings + symbols[i].st_name, search->name))
      search->found = object->base + symbols[i].st_value;
  return search->found;
}

static any_function *or_loaded(any_function *linked, const char *name) {
  struct function_search search = {name, (uintptr_t)linked};
  if (!linked) objects_visit(search_old_libraries, &search);
  return (any_function *)search.found;
}
#define LIBC(name) ((__typeof__(name) *)or_loaded((any_function *)(name), #name))

/* The user's own call of dlerror must not get an error of ours. This also keeps the call from being
 * a jump, which matters: the loader searches on behalf of the binary that it returns to. */
static void *without_error(void *result) {
  __typeof__(dlerror) *clear = result ? NULL : LIBC(dlerror);
  if (clear) clear();
  return result;
}

void *loader_open(const char *file, int mode) {
  __typeof__(dlopen) *open = LIBC(dlopen);
  return open ? without_error(open(file, mode)) : NULL;
}

bool loader_opens(const char *file, int mode) { return loader_open(file, mode); }

void *loader_symbol(void *library, const char *name) {
  __typeof__(dlsym) *find = LIBC(dlsym);
  return find ? without_error(find(library, name)) : NULL;
}

void *loader_versioned_symbol(const char *name, const char *version) {
  __typeof__(dlvsym) *find = LIBC(dlvsym);
  return find ? without_error(find(RTLD_DEFAULT, name, version)) : NULL;
}

uintptr_t loader_driver_function(const char *name) {
  static void *_Atomic driver;
  if (!driver) driver = loader_open("libcuda.so.1", RTLD_LAZY);
  return driver ? (uintptr_t)loader_symbol(driver, name) : 0;
}

bool loader_run_aside(void *(*work)(void *), void *argument) {
  __typeof__(pthread_create) *create = LIBC(pthread_create);
  pthread_t thread;
  if (!create || create(&thread, NULL, work, argument) != 0) {
    work(argument);
    return true;
  }
  struct timespec limit;
  timespec_get(&limit, TIME_UTC);
  limit.tv_sec++; /* long enough that a busy machine is not taken for a deadlock */
  if (LIBC(pthread_timedjoin_np)(thread, NULL, &limit) == 0) return true;
  LIBC(pthread_detach)(thread);
  return false;
}

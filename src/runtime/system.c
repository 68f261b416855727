/* Before glibc 2.34 these functions are in libdl and libpthread, which cudart loads but a link line
 * may not name. Some linkers then leave a weak reference null for good. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "runtime/runtime.h"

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

static int search_old_libraries(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct function_search *search = data;
  const struct object object = object_describe(info);
  const char *soname = object_soname(&object);
  if (strcmp(soname, "libdl.so.2") != 0 && strcmp(soname, "libpthread.so.0") != 0 &&
      strcmp(soname, "libc.so.6") != 0)
    return 0;
  const Elf64_Sym *symbols;
  for (size_t i = 1, count = object_symbols(&object, &symbols); i < count && !search->found; i++)
    if (symbols[i].st_shndx != SHN_UNDEF &&
        !strcmp(object.strings + symbols[i].st_name, search->name))
      search->found = object.base + symbols[i].st_value;
  return search->found != 0;
}

static any_function *or_loaded(any_function *linked, const char *name) {
  struct function_search search = {name, (uintptr_t)linked};
  if (!linked) dl_iterate_phdr(search_old_libraries, &search);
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

void *system_open(const char *file, int mode) {
  __typeof__(dlopen) *open = LIBC(dlopen);
  return open ? without_error(open(file, mode)) : NULL;
}

void *system_symbol(void *library, const char *name) {
  __typeof__(dlsym) *find = LIBC(dlsym);
  return find ? without_error(find(library, name)) : NULL;
}

/* By name alone, the loader answers with a tracer's function, as it should, or with that of another
 * cudart, as it should not. */
void *system_cudart_function(const char *name) {
  static _Atomic enum { UNKNOWN, OWN_COMES_FIRST, OTHER_COMES_FIRST } order;
  if (order == UNKNOWN)
    order = (uintptr_t)system_symbol(RTLD_DEFAULT, "cudaRuntimeGetVersion") ==
                    (uintptr_t)cudaRuntimeGetVersion
                ? OWN_COMES_FIRST
                : OTHER_COMES_FIRST;
  if (order == OWN_COMES_FIRST) return system_symbol(RTLD_DEFAULT, name);
  char version[32];
  snprintf(version, sizeof version, "libcudart.so.%d", cudart_major());
  __typeof__(dlvsym) *find = LIBC(dlvsym);
  return find ? without_error(find(RTLD_DEFAULT, name, version)) : NULL;
}

bool system_run_aside(void *(*work)(void *), void *argument) {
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

/* A symbol that an earlier library has too tells nothing. */
bool system_is_global(const struct object *object) {
  void *scope = system_open(NULL, RTLD_LAZY);
  const Elf64_Sym *symbols;
  for (size_t i = scope ? object_symbols(object, &symbols) : 0; i-- > 1;) {
    const Elf64_Sym *symbol = &symbols[i];
    const int type = ELF64_ST_TYPE(symbol->st_info);
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS ||
        ELF64_ST_BIND(symbol->st_info) != STB_GLOBAL || (type != STT_FUNC && type != STT_OBJECT))
      continue;
    const void *found = system_symbol(scope, object->strings + symbol->st_name);
    if (!found || (uintptr_t)found == object->base + symbol->st_value) return found;
  }
  return false;
}

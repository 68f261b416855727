/* The loader and threads, for code that may count on nothing but libc being on the link line. */
#ifndef RDCLINK_RUNTIME_SYSTEM_H
#define RDCLINK_RUNTIME_SYSTEM_H

#include <dlfcn.h>
#include <link.h>

#include "plan/soundness.h"

/* A loaded file. */
struct object {
  struct address_space space;
  uintptr_t base;
  const char *path;         /* "" for the program */
  const Elf64_Dyn *dynamic; /* never NULL */
  const char *strings;
};

/* object.c */
struct object object_describe(const struct dl_phdr_info *info);
const char *object_soname(const struct object *object);
/* Its dynamic symbols, from 1 on, and how many there are. */
size_t object_symbols(const struct object *object, const Elf64_Sym **symbols);
/* The state that a table leads to, if the binary is relocated and not closed. Trusts nothing. */
struct rdclink_state *object_state(const struct object *object, const struct table_search *search);
/* Lets registration code of version 1 find the table. */
void object_show_to_version_1(const struct object *object, const struct table_search *search);
/* Whether the library called `file` is loaded and has these bytes, probably at `address`. */
enum presence { LIBRARY_ABSENT, LIBRARY_DIFFERS, LIBRARY_MATCHES };
enum presence object_find_bytes(const char *file, uint64_t address, const void *bytes, size_t size);
/* The path of the file that holds this address. */
const char *object_name_of(const void *address);
/* Whether this binary holds it. For initializers only. */
bool object_is_own(const void *address);
const char *name_of_file(const char *path);

/* system.c; without a loader, these find nothing */
void *system_open(const char *file, int mode);
void *system_symbol(void *library, const char *name);
/* As the loader would bind it for this binary. */
void *system_cudart_function(const char *name);
/* Runs it on a thread of its own. False if that goes on after a second. */
bool system_run_aside(void *(*work)(void *), void *argument);
/* Whether the global scope has its symbols. */
bool system_is_global(const struct object *object);

#endif

/* Linked files, which are shared libraries and programs, and what they depend on. */
#pragma once

#include "base/context.h"
#include "base/map.h"
#include "format/module.h"
#include "format/table.h"
#include "host/link_line.h"

enum library_kind {
  LIBRARY_PLAIN,       /* has no relocatable device code */
  LIBRARY_TABLED,      /* built with rdclink */
  LIBRARY_UNLINKED,    /* built without it, and with no device link */
  LIBRARY_NVCC_LINKED, /* holds a device link by nvcc */
};
enum cudart_kind { CUDART_NONE, CUDART_STATIC, CUDART_SHARED };

typedef ARRAY(const struct library *) library_list;

struct library {
  const char *path; /* as found */
  const char *file; /* the loader's name for it */
  struct elf_file elf;
  struct elf_dynamic dynamic;
  enum library_kind kind;
  bool ignored;
  table_list tables;
  string_list covered; /* ids that a device link in it covers */

  library_list needs;              /* once libraries_follow has run */
  string_list not_found;           /* the rest of what it needs */
  const struct library *needed_by; /* NULL if it was named */
  const char *cudart;              /* the name of the shared cudart that it needs, or NULL */
  bool reaches_code;               /* it or a dependency has relocatable device code */
  struct library_memo *memo;       /* see library_symbol and library_asks_loader */
};

/* The libraries of one link or process, each once. Starts zeroed. */
struct library_set {
  ARRAY(struct library *) all; /* only libraries_follow changes them */
  struct map by_identity, by_file;
  struct map without_soname; /* by file name, for a dependency that no folder has */
  string_list ignored;       /* see is_ignored: these count as plain */
};

/* Where dependencies are sought. A library's own run path comes between the two. */
struct library_search {
  string_list first, last;
};

/* What follows $ORIGIN in an entry of a run path; NULL if it starts otherwise. */
const char *after_origin(const char *entry);
/* Adds the file, unless it is there. A problem names the file. */
problem library_add(struct arena *arena, struct library_set *set, const char *path,
                    const struct elf_file *elf, const struct library **library);
/* Adds the dependencies of all, and theirs. Reports damaged ones. */
void libraries_follow(struct context *context, struct library_set *set,
                      struct library_search search);
/* These and what they depend on. With `for_image`, none behind a separate library. */
library_list libraries_reach(struct arena *arena, library_list roots, bool for_image);
/* It reaches code, or nvcc has linked its own. */
bool library_involves_rdc(const struct library *library);
/* Whether its table has its device symbols, so that its code need not be unpacked for them. */
bool library_lists_symbols(const struct library *library);
/* Whether release 1.0.0 linked it. Its registration code can share a link with no other. */
bool library_is_outdated(const struct library *library);
bool library_is_separate(const struct library *library);
bool library_is_cudart(const char *file);
enum cudart_kind library_cudart(struct arena *arena, const struct library *library);
/* Whether its modules stay with its own device link, unless a user needs them. */
bool library_keeps_own_link(struct arena *arena, const struct library *library);
/* An entry of its dynamic symbol table, defined or not; or NULL. */
const struct elf_symbol *library_symbol(struct arena *arena, const struct library *library,
                                        const char *name);
bool library_exports(struct arena *arena, const struct library *library, const char *name);
/* Whether it holds the module and hides it, as NVSHMEM's host library does. Like a hidden host
 * variable, that copy is meant to be its own. */
bool library_hides_module(struct arena *arena, const struct library *library,
                          const struct module *module);
/* Whether it takes the symbol's address from the loader, so that another binary can supply it. */
bool library_asks_loader(struct arena *arena, const struct library *library, const char *name);

/* The symbols of all the modules of one link, resolved as nvlink would, and how parts may share
 * each. */
#pragma once

#include "format/ptx/outline.h"
#include "nvlink/link_job.h"

enum sharing {
  SHARING_COPIED, /* nothing can tell copies apart, so each part has its own */
  SHARING_WEAK,   /* any part may optimize it, and one compiles it: addresses compare equal */
  SHARING_OWNED,  /* the part of its module defines it, and others refer to that */
  SHARING_PINNED, /* the optimizer must see all of its users at once */
};

struct lto_symbol {
  const struct ptx_item *item; /* the definition that counts */
  size_t module;               /* that has it */
  ARRAY(struct lto_symbol *) uses;
  enum sharing sharing;
  unsigned accesses;  /* by any module */
  bool address_taken; /* by any module */
  bool is_ambiguous;  /* another symbol has its name */
  bool is_exported;   /* machine code names it too */
  bool is_root;       /* the part of its module must define it */
  bool is_claimed;    /* a piece that has been cut defines it */
  size_t index;
};
typedef ARRAY(struct lto_symbol *) lto_symbol_list;

struct lto_module {
  const struct module *module;
  struct ptx_outline outline; /* without its text */
  lto_symbol_list roots;
};

struct lto_program {
  ARRAY(struct lto_module) modules; /* those with LTO IR, in the order of the link */
  module_list compiled;             /* the others */
  lto_symbol_list symbols;
  struct map by_name;                     /* visible ones before local ones */
  bool keeps_statics;                     /* of functions; set before it is resolved */
  bool takes_addresses, calls_indirectly; /* in what its roots reach */
  bool uses_statics;                      /* its roots reach one that can change */
};

/* Reads what a module defines and uses from PTX that was made from it. */
bool lto_module_read(struct arena *arena, struct bytes ptx, bool prune, struct lto_module *module);
/* For the modules that were read. Tells why they cannot be linked in parts, if so. */
problem lto_program_resolve(struct arena *arena, const struct nvlink_job *link,
                            struct lto_program *program);
/* NULL unless exactly one symbol has the name. */
struct lto_symbol *lto_program_find(const struct lto_program *program, const char *name);
/* Adds to `reached` what those in it use, and so on, up to other kernels. `seen` has a flag for
 * each symbol of the program, set for those in `reached`. */
void lto_symbols_follow(struct arena *arena, lto_symbol_list *reached, bool *seen);

/* Whether it is a variable that -variables-used has no effect on, and that may change. */
bool lto_item_is_hidden_state(const struct ptx_item *item, unsigned accesses);
/* Whether that depends on its accesses. */
bool lto_item_may_be_hidden_state(const struct ptx_item *item);

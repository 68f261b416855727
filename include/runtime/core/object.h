#pragma once

#include <link.h>

#include "abi/state.h"
#include "plan/table.h"

/* A loaded file. */
struct object {
  struct address_space space;
  uintptr_t base;
  const char *path;         /* "" for the program */
  const Elf64_Dyn *dynamic; /* never NULL */
  const char *strings;
};

/* The `subject` of a node in the load graph. */
struct loaded {
  struct object object;
  struct rdclink_state *state; /* NULL if the node has no table */
  const struct link_map *map;  /* NULL if it is not known */
  uint32_t asked_in;           /* see questions.c */
};
#define loaded_of(node) ((struct loaded *)(node)->subject)
#define state_of(node) (loaded_of(node)->state)

/* Shows it each loaded file, the program first, until it returns true. Returns whether it did. */
typedef bool object_visitor(const struct object *object, void *context);
bool objects_visit(object_visitor *visit, void *context);
struct object object_describe(const struct dl_phdr_info *info);
const char *object_soname(const struct object *object);
/* Its dynamic symbols, from 1 on, and how many there are. */
size_t object_symbols(const struct object *object, const Elf64_Sym **symbols);
/* The dynamic symbol that it defines under the name with this key, or NULL. */
const Elf64_Sym *object_definition(const struct object *object, uint64_t key);
/* Whether this address is where a program keeps a variable of a library. */
bool object_has_copy_at(const struct object *object, uintptr_t address);
/* The state that a table leads to, if the binary is relocated and not closed. Trusts nothing. */
struct rdclink_state *object_state(const struct object *object, const struct table_search *search);
/* The same walk over the states that are full. */
typedef bool state_visitor(struct rdclink_state *state, void *context);
bool states_visit(state_visitor *visit, void *context);
/* The file that holds this address, and its path. */
struct object object_holding(const void *address);
const char *object_name_of(const void *address);
/* Whether this binary holds it. For initializers only. */
bool object_is_own(const void *address);

#pragma once

#include "abi/table_v2.h"
#include "plan/index.h"

typedef ARRAY(struct node *) node_array;
typedef ARRAY(struct planned_link *) link_array;
typedef ARRAY(uint64_t) key_array; /* see rdclink_key */

enum standing {
  STANDING_NONE, /* nothing to plan: it has no table */
  STANDING_FREE,
  STANDING_WAITING, /* for a symbol that nothing defines yet */
  STANDING_REFUSED,
  STANDING_PLACED,
};

/* Who registers a module of a library without a table, which a binary offers to adopt. */
enum adoption { ADOPTED_HERE, ADOPTED_BY_OTHER, ADOPTED_BY_NVCC };

/* What the kernels of a placed binary do with function pointers, in its own code or another's. */
struct pointer_use {
  bool takes, calls;
  struct place tie;      /* that ties a function whose address they take; no node if none does */
  struct place firm_tie; /* shared memory or a table, of one that a plain pointer may lead to */
  place_array constants; /* that those functions read */
  struct place unknown;  /* a module that may use pointers, and whose symbols are not known */
  place_array vtables, functions; /* that they name; the second as plain pointers */
  node_array lenders; /* of the variables that they use, and that could hold a pointer */
};

/* A loaded object. One with several tables has a node for each. */
struct node {
  const char *name;
  void *subject;                     /* the caller's */
  const void *object;                /* equal for the nodes of one object */
  const struct rdclink_table *table; /* NULL if it has none */
  const struct rdclink_table_v2 *v2; /* NULL for version 1 */
  const void *cudart;                /* equal for equal cudarts */
  const void *const *hosts;          /* the host addresses of its variables; NULL if not known */
  const char *changed_library;       /* a library without a table that no longer matches */
  const char *unreadable;            /* why its table is of no use: "is damaged" */
  bool is_program, is_global, can_bind;
  uint32_t placed_at, global_since; /* as in rdclink_state */
  bool is_outdated;    /* the code of release 1.0.0 registers it, so it counts as having no table */
  bool misses_dropped; /* another binary names something that its image has dropped */
  enum adoption *adoptions; /* for each module; NULL if none goes elsewhere */
  node_array needs;
  enum standing standing;
  struct planned_link *link;
  bool is_barred;               /* it has a link, but its launches fail */
  bool is_left_out;             /* of its circle's successors, which it can do without */
  const void *circle;           /* equal for those that one successor serves; NULL for none */
  struct pointer_use *pointers; /* NULL until it is asked for */

  /* graph_complete fills in the rest. */
  size_t ordinal;
  bool calls_indirectly; /* in a module of its own */
  struct node *root;     /* whose opening loaded it */
  uint64_t *closure;     /* bits, by ordinal: itself and its dependencies */
  size_t closure_words, closure_size;
};

/* The __constant__ variables of a link, as bank.c counts them. Starts zeroed. */
struct bank {
  const struct bank *below; /* that it adds to, or NULL */
  uint64_t size;
  struct index counted;
};

/* In a successor, a binary's name with this key has the meaning with this number: see aliases.c. */
struct alias {
  struct node *node;
  uint64_t key;
  uint32_t number;
};
typedef ARRAY(struct alias) alias_array;

/* One registration with cudart. Members register their kernels and variables with it, and each
 * variable lives in the link of the binary that defines it. Other binaries may lend it code. */
struct planned_link {
  node_array members;
  place_array modules;
  struct node *holder; /* whose image it is; NULL for a load-time link or a late one */
  bool is_late, is_successor;
  bool is_open;  /* lacks code that only unused functions call */
  bool is_fixed; /* cannot grow, but can be replaced */
  void *real;    /* the caller's; NULL until it exists */

  /* Of a late link. */
  place_array bindings;    /* the variables of other links that it uses */
  struct node *image_of;   /* whose image is bound to them; NULL if the driver links it */
  key_array readers;       /* the kernels that can read a constant among them */
  alias_array aliases;     /* of a successor */
  bool all_read_constants; /* which kernels do is not known */

  /* What the last plan did to it. */
  bool changed;
  size_t old_members, old_modules;
  ARRAY(void *) replaced; /* the `real` of links whose members it took */

  /* What its first `indexed` modules define. */
  size_t indexed;
  struct index symbols;
  struct bank bank;
};

/* A late link without members, for kernels and variables that an image in use has dropped. */
struct supplement {
  struct node *user; /* whose host code names them */
  struct planned_link *link;
  place_array symbols;
};

/* A symbol, as the link of a binary has it. */
struct copy {
  struct place symbol;
  struct node *member;
};
typedef ARRAY(struct copy) copy_array;

/* A late link that takes over the kernels that call through pointers: see succession.c. */
struct succession {
  struct planned_link *link; /* the graph has it only if it has members */
  bool has_members;
  node_array circle;
  node_array newcomers; /* of the circle, which must not run until it has taken over */
  struct node *owner;   /* whose code makes it */
  place_array kernels;
  copy_array due;     /* the same, for each binary that registers one */
  copy_array vtables; /* to overwrite */
  copy_array claims;  /* the constants that old code reads */
  bool is_lasting;    /* so its own successor cannot unload it */
};

/* Starts zeroed but for its first five fields. */
struct load_graph {
  /* These are part of the picture too, but cost too much to find out for every link and node. */
  bool (*is_in_use)(const struct planned_link *link);
  bool (*has_become_global)(const struct node *node); /* NULL if none does */
  key_array (*host_imports)(const struct node *node); /* its undefined host symbols; may be NULL */
  key_array (*host_exports)(const struct node *node); /* those that it defines; may be NULL */
  bool launches_possible;                             /* so it is risky to unregister a link */

  node_array nodes;
  link_array changed;                   /* by the last plan */
  ARRAY(struct supplement) supplements; /* of the last plan */
  ARRAY(struct succession) successions; /* of the last plan */
  node_array pointer_holders; /* whose code may take the address of a function, or call one */
  node_array pruned;          /* libraries whose image has dropped something */
  node_array unplaced;        /* free or waiting */
  node_array opaque;          /* see node_is_opaque; also the unreadable ones */
  node_array lasting_holders; /* programs and groups, whose images wait for newcomers */
  size_t completed, indexed, placed, asked_for_imports;
  struct index names, identities, symbols, dropped;
  bool has_unset; /* a symbol with RDCLINK_SYMBOL_UNSET */
};

/* Add nodes in the loader's order, fill them in, and then complete the graph. More may follow. */
struct node *graph_add(struct load_graph *graph);
/* Of the nodes that have a name, the first is found. */
void graph_name(struct load_graph *graph, struct node *node, const char *name);
struct node *graph_find(const struct load_graph *graph, const char *name);
void graph_complete(struct load_graph *graph);
/* Makes it a member, and takes it from no link. */
void graph_place(struct load_graph *graph, struct node *node, struct planned_link *link);
/* Forgets what the last plan changed. */
void graph_begin_plan(struct load_graph *graph);
void graph_free(struct load_graph *graph);
void planned_link_free(struct planned_link *link);
void succession_free(struct succession *succession);
bool nodes_include(node_array nodes, const struct node *node);
void links_add_once(link_array *links, struct planned_link *link);
const char *name_of_file(const char *path);

bool node_reaches(const struct node *user, const struct node *dependency);
bool node_is_unplaced(const struct node *node);
/* Its symbols are unknown, so it is taken to use all of its dependencies. */
bool node_is_opaque(const struct node *node);
bool node_has_flag(const struct node *node, uint32_t flags);
bool node_has_v2_flag(const struct node *node, uint32_t flags);
/* The rdclink_code_flag bits that any of its modules has. */
uint32_t node_code_flags(struct node *node);
/* Whether it may launch a kernel that a successor can take over. */
bool node_may_yield(const struct load_graph *graph, const struct node *node);
/* Whether it has a module for which place_is_borrowed holds. */
bool node_borrows(struct node *node);
const struct rdclink_image *node_image(const struct node *node);
/* Whether it has an image, of nothing but its own modules. */
bool node_image_stands_alone(const struct node *node);

const struct rdclink_module *place_module(struct place place);
/* Empty for an opaque node. */
const struct rdclink_code *place_code(struct place place);
/* What is known of a module of an opaque node: its variables, and whether it uses function
 * pointers. NULL if nothing is. */
const struct rdclink_code *place_outline(struct place place);
const struct rdclink_symbol *place_symbol(struct place place);
/* Whether the module's host code registers with another binary. */
bool place_registers_elsewhere(struct place place);
/* Whether its variables live in a link that nvcc made. */
bool place_is_borrowed(struct place place);
/* For a symbol: whether its own code calls through a pointer. */
bool place_calls_indirectly(struct place place);
/* Finds what an entry of the table's `uses` names. False if it is past those of `user`. */
bool place_used(struct place user, uint32_t use, struct place *used);
/* Of its symbol, or else the id of its module. */
const char *place_name(struct place place);
#define place_of_node(of) ((struct place){of, WHOLE, WHOLE})
#define place_of_module(of) ((struct place){(of).node, (of).module, WHOLE})
#define place_has_fatbin(place) (place_module(place)->wrapper || place_module(place)->copy)
/* Equal for modules that a link needs only one of. */
#define place_module_key(place) (place_module(place)->hash.low)
/* As in MODULE_IS(place, STATEFUL). */
#define MODULE_IS(place, flag) ((place_module(place)->flags & RDCLINK_MODULE_##flag) != 0)
#define CODE_IS(place, flag) ((place_code(place)->flags & RDCLINK_CODE_##flag) != 0)
#define SYMBOL_IS(place, flag) ((place_symbol(place)->flags & (RDCLINK_SYMBOL_##flag)) != 0)

#define EACH_MODULE(each, of)                                                             \
  for (struct place each = {of, 0, WHOLE}; each.module < each.node->table->modules.count; \
       each.module++)
#define EACH_SYMBOL(each, of)                                                      \
  for (struct place each = {(of).node, (of).module, place_code(of)->first_symbol}; \
       each.symbol < place_code(of)->first_symbol + place_code(of)->symbol_count; each.symbol++)
/* The symbols of its own module that a definition uses. */
#define EACH_USED(each, of)                                                    \
  for (struct place each, each##_at = {.symbol = place_symbol(of)->first_use}; \
       place_used(of, each##_at.symbol, &each); each##_at.symbol++)

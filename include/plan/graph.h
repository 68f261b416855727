/* The planner's picture of a process: what is loaded, who needs whom, and the links that exist. The
 * registration code draws it from memory, and `check` from files. */
#ifndef RDCLINK_PLAN_GRAPH_H
#define RDCLINK_PLAN_GRAPH_H

#include "abi/state_v2.h"
#include "plan/index.h"

typedef ARRAY(struct node *) node_array;

enum standing {
  STANDING_NONE, /* nothing to plan: it has no table, or is left to its own code */
  STANDING_FREE,
  STANDING_WAITING, /* for a symbol that nothing defines yet */
  STANDING_REFUSED,
  STANDING_PLACED,
};

/* A loaded object. One with several tables has a node for each. */
struct node {
  const char *name;
  void *subject;                     /* the caller's */
  const void *object;                /* equal for the nodes of one object */
  const struct rdclink_table *table; /* NULL if it has none */
  const struct rdclink_table_v2 *v2; /* NULL for version 1 */
  const void *cudart;                /* equal for equal cudarts */
  const void *const *hosts;          /* NULL if not known */
  const char *changed_library;       /* a library without a table that no longer matches */
  bool is_program, is_global, can_bind;
  const char *unreadable; /* why its table is of no use: "is damaged" */
  node_array needs;
  enum standing standing;
  struct planned_link *link;

  /* The planner's own. */
  size_t ordinal;
  struct node *root; /* whose opening loaded it */
  uint64_t *reach;   /* bits, by ordinal: itself and its dependencies */
  size_t reach_words, reach_count;
  uint32_t *marks; /* for each module, and then each symbol */
  uint32_t unit_mark, local_mark;
};

/* One registration with cudart. Members register their kernels and variables with it, and each
 * variable lives in the link of the binary that defines it. Other binaries may lend it code. */
struct planned_link {
  node_array members;
  place_array modules;
  struct node *holder;  /* whose image it is; NULL if the driver links it */
  place_array bindings; /* the variables of other links that a late link uses */
  bool is_late, uses_variants;
  bool is_open;  /* lacks code that only unused functions call */
  bool is_fixed; /* cannot grow, but can be replaced */
  void *real;    /* the caller's; NULL until it exists */

  /* What the last plan did to it. */
  bool changed;
  size_t old_members, old_modules;
  ARRAY(void *) replaced; /* the `real` of links whose members it took */

  struct index symbols; /* of its first `indexed` modules */
  size_t indexed;
  uint64_t constant_size;
};

/* Starts zeroed but for the questions. Their answers are part of the description, but costly. */
struct load_graph {
  bool (*is_in_use)(const struct planned_link *link);
  bool (*has_become_global)(const struct node *node);
  bool launches_possible; /* so it is risky to unregister a link */

  node_array nodes;
  ARRAY(struct planned_link *) changed; /* by the last plan */
  node_array unplaced;                  /* free or waiting */
  node_array opaque, open_holders;
  size_t completed, indexed, placed;
  struct index names, identities, symbols;
  uint32_t stamp, round;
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
/* For marks. It and the next two numbers are above all that were used before. */
static inline uint32_t graph_new_stamp(struct load_graph *graph) { return graph->stamp += 3; }
void graph_free(struct load_graph *graph);
void planned_link_free(struct planned_link *link);

bool node_reaches(const struct node *user, const struct node *dependency);
bool node_is_unplaced(const struct node *node);
/* Its symbols are unknown, so it is taken to use all of its dependencies. */
bool node_is_opaque(const struct node *node);
bool node_has_flag(const struct node *node, uint32_t flags);
const struct rdclink_image *node_image(const struct node *node);

const struct rdclink_module *place_module(struct place place);
/* Empty for an opaque node. */
const struct rdclink_code *place_code(struct place place);
const struct rdclink_symbol *place_symbol(struct place place);
/* Of its symbol, or else the id of its module. */
const char *place_name(struct place place);
bool place_has_fatbin(struct place place);
/* Equal for modules that a link needs only one of. */
uint64_t place_module_key(struct place place);

#define EACH_MODULE(each, of)                                                                      \
  for (struct place each = {of, 0, WHOLE}; each.module < each.node->table->modules.count;          \
       each.module++)
#define EACH_SYMBOL(each, of)                                                                      \
  for (struct place each = {(of).node, (of).module, place_code(of)->first_symbol};                 \
       each.symbol < place_code(of)->first_symbol + place_code(of)->symbol_count; each.symbol++)

#endif

#pragma once

#include "plan/finding.h"

/* Where to start. It owns nothing. */
struct scope {
  struct load_graph *graph;
  node_array members;  /* the binaries that would share a link */
  bool is_closed;      /* otherwise an unplaced binary whose variables they use is added */
  place_array omitted; /* their modules that are left out */
  place_array also;    /* symbols of any binary that count as used */
  bool is_sealed;      /* an image has shown that no import leads out of its own binary */
};

struct use {
  struct place user, used;
};

struct reach {
  struct scope scope;     /* its members are its own, and include those that were added */
  place_array modules;    /* that the link must hold */
  place_array variables;  /* of other binaries, that the members' kernels can use */
  place_array copies;     /* the definition, in `modules`, of each of those */
  ARRAY(struct use) uses; /* among the symbols that can run or be used */
  struct finding problem; /* the first */
  struct place culprit;   /* the kernel or variable that led to it */
  bool calls_indirectly;
  uint8_t **levels; /* by ordinal: for the binary, each module and each symbol; or NULL */
};

/* What the members' kernels and variables lead to. */
struct reach reach_of_members(struct scope scope);
/* What these symbols lead to. */
struct reach reach_of_symbols(struct scope scope, place_array symbols);
/* All the code and variables that a binary and its dependencies have. */
struct reach reach_of_offer(struct load_graph *graph, struct node *node);
void reach_free(struct reach *reach);
/* For a symbol: whether it can run or be used. For a module: whether a variable of it can. For a
 * binary: whether it is a member. */
bool reach_includes(const struct reach *reach, struct place place);

#pragma once

#include "plan/graph.h"

/* Call this before the others. It reads the symbols of the nodes that are new. */
void rules_prepare(struct load_graph *graph);
/* Whether the two are parts of one static build. */
bool rules_are_one_build(struct load_graph *graph, struct node *one, struct node *other);
/* Whether it is a variable that can change, as its own module or another with a copy shows. */
bool rules_is_state(const struct load_graph *graph, struct place symbol);
/* Whether two definitions of a variable, or two copies of a module, have one set of values. */
bool rules_are_one_copy(struct load_graph *graph, struct place one, struct place other);
/* Whether a new link may keep just one of two copies: an earlier link has, or the rules allow it.
 */
bool rules_may_merge_variables(struct load_graph *graph, struct place one, struct place other);
bool rules_may_merge_code(struct load_graph *graph, struct place one, struct place other);
/* Whether `user` can mean a definition of `definer`, which is none of its dependencies. */
bool rules_offer(struct load_graph *graph, struct node *definer, const struct node *user);

/* These give a place without a node if there is none. */
/* What an import means in the code of `client`, which may supply hooks. */
struct place rules_resolve(struct load_graph *graph, struct place import,
                           const struct node *client);
/* The strong definition that takes the place of a weak one. */
struct place rules_override(struct load_graph *graph, struct place weak);
/* The variable or module of a placed binary that this one is a copy of. */
struct place rules_original(struct load_graph *graph, struct place copy);
/* The module itself, or a copy of it that has the code. */
struct place rules_fatbin(const struct load_graph *graph, struct place module);
/* A device runtime, the node's own if it has one. */
struct place rules_device_runtime(const struct load_graph *graph, const struct node *node);

/* In `graph.symbols`, the key of a name leads to its strong definitions, and that of a module to
 * its copies. Headers give a weak symbol hundreds of definitions, so those have another key. */
#define KEY_OF_WEAK(key) (~(key))
#define KEY_OF_WEAK_STATE(key) ((key) + 2)
#define KEY_OF_HOOK(key) ((key) + 1)
enum { KEY_TAKES_ADDRESSES = 1, KEY_DEVICE_RUNTIME };

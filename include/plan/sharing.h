/* The rules of sharing: which definition a symbol means, and which variables are one. */
#ifndef RDCLINK_PLAN_SHARING_H
#define RDCLINK_PLAN_SHARING_H

#include "plan/graph.h"

/* Call this before the others. It reads the symbols of the nodes that are new. */
void sharing_prepare(struct load_graph *graph);
/* Whether the two are parts of one static build. */
bool sharing_joins(struct load_graph *graph, struct node *one, struct node *other);
/* Whether two definitions of a variable, or two copies of a module, have one set of values. */
bool sharing_unites(struct load_graph *graph, struct place one, struct place other);
/* Whether `user` can mean a definition of `definer`, which is none of its dependencies. */
bool sharing_offers(struct load_graph *graph, struct node *definer, const struct node *user);

/* These give a place without a node if there is none. */
/* What an import means in the code of `client`, which may supply hooks. */
struct place sharing_resolve(struct load_graph *graph, struct place import,
                             const struct node *client);
/* The strong definition that takes the place of a weak one. */
struct place sharing_override(struct load_graph *graph, struct place weak);
/* The variable or module of a placed binary that this one is a copy of. */
struct place sharing_original(struct load_graph *graph, struct place copy);
/* The import of a dependency's kernel that this would define, were it not bound to `rival`. */
struct place sharing_contested_hook(struct load_graph *graph, struct place definition,
                                    struct place *rival);
/* The module itself, or a copy of it that has the code. */
struct place sharing_fatbin(const struct load_graph *graph, struct place module);
/* A device runtime, the node's own if it has one. */
struct place sharing_device_runtime(const struct load_graph *graph, const struct node *node);

/* In `graph.symbols`, these lead to the modules between which a function's address may cross. */
enum { KEY_TAKES_ADDRESSES = 1, KEY_CALLS_INDIRECTLY, KEY_DEVICE_RUNTIME };

#endif

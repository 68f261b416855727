#pragma once

#include "plan/reach.h"

/* Gives the members a late link. Returns why not, with nothing changed, if that cannot be done. */
struct finding bind_late(const struct reach *reach);
/* The same with the image of `holder`, which must cover the members. Returns whether it is done. */
bool bind_image(const struct reach *reach, struct node *holder);
/* Whether a variable to be bound may be a __constant__. */
bool bind_needs_mirror(const struct reach *reach);
/* The same for a successor, which is in the graph only if `reach` has members. Without one, it sets
 * `problem`. */
struct planned_link *bind_successor(const struct reach *reach, const struct node *binder,
                                    node_array circle, struct finding *problem);
/* A late link of what `reach` holds, which `binder` would make. It is not in the graph, and the
 * caller frees it. NULL if a variable cannot be bound. */
struct planned_link *bind_without_members(const struct reach *reach, const struct node *binder);

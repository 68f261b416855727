/* Whether the address of a function is good in another link. */
#ifndef RDCLINK_PLAN_POINTERS_H
#define RDCLINK_PLAN_POINTERS_H

#include "plan/walk.h"

/* What a function behind a pointer would get wrong, if the walk became a late link. Sets `constant`
 * to one that variants would put right, if it has none. This spoils the walk's marks. */
struct finding pointers_obstacle(const struct walk *walk, struct place *constant);
/* Warns where a newcomer and a relative in another link are surely meant to exchange such pointers.
 */
void pointers_find_crossing(struct load_graph *graph, struct node *newcomer,
                            finding_array *findings);

#endif

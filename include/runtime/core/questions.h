#pragma once

#include "plan/graph.h"
#include "runtime/core/own.h"

/* These need the lock, and may give it up for a while. False means: survey the process again. */
/* Makes the graph ready for a plan. */
bool questions_prepare(struct rdclink_process *process, struct load_graph *graph);
/* Whether what the plan had to guess was right. */
bool questions_confirm(struct rdclink_process *process);

/* These answer from what is known already. */
bool questions_known_global(const struct node *node);
bool questions_has_driver(const struct load_graph *graph);

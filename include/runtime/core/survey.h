#pragma once

#include "plan/graph.h"
#include "runtime/core/object.h"

/* All of these need the lock. */
/* Brings the graph up to date. */
struct load_graph *survey_process(struct rdclink_process *process);
void survey_forget(void);
/* Gives up the lock, while the graph holds a plan that nobody else may see. */
uint32_t survey_pause(struct rdclink_process *process);
/* Takes the lock again. False if the process has changed, and then the graph may be gone. */
bool survey_resume(struct rdclink_process *process, uint32_t pause);
/* Later than any `placed_at` and `global_since`. */
uint32_t survey_clock(void);

/* What files hold, on stdout: for people, as JSON, or as a graph for Graphviz. */
#pragma once

#include "report/survey.h"

void inspect_text(struct arena *arena, const struct survey *survey);
void inspect_json(struct arena *arena, const struct survey *survey);
void inspect_dot(struct arena *arena, const struct survey *survey);
/* Returns whether any symbol has this name, mangled or not. */
bool why_print(struct context *context, const struct survey *survey, const char *name);

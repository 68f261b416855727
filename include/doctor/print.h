/* The two forms of doctor's report, on stdout. */
#pragma once

#include "doctor/examine.h"

void examination_print_text(struct arena *arena, const struct examination *examination);
void examination_print_json(struct arena *arena, const struct examination *examination);

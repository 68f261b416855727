/* The files of src/doctor/programs, which rdclink carries inside. */
#pragma once

#include "base/context.h"

/* Writes them all to the scratch folder. */
bool doctor_sources_write(struct context *context);

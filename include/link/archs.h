/* Chooses the architectures to link machine code for. */
#pragma once

#include "link/link.h"

/* Those asked for, or else those of the inputs. Warns of each one that a module lacks. */
struct archs archs_choose(const struct link *link);

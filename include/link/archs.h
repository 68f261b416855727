/* Chooses the architectures to link machine code for. */
#pragma once

#include "link/link.h"

/* Those asked for, or else those of the inputs. None means that the driver compiles the PTX.
 * Reports each one that a module lacks. */
arch_list archs_choose(const struct link *link);

/* Chooses the architectures to link machine code for. */
#ifndef RDCLINK_LINK_ARCHS_H
#define RDCLINK_LINK_ARCHS_H

#include "link/link.h"

/* Those asked for, or else those of the inputs. None means that the driver compiles the PTX.
 * Reports each one that a module lacks. */
arch_list archs_choose(const struct link *link);

#endif

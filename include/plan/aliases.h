#pragma once

#include "plan/draft.h"

/* Drafts the modules of the draft's reach anew, with an alias for each name that has more than one
 * meaning. `circle` are the binaries that will ask the link for symbols. The draft's problem tells
 * whether that can be done. */
alias_array aliases_draft(struct draft *draft, node_array circle);

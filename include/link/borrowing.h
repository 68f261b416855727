#pragma once

#include "link/link.h"

/* As attempts_next, for a plugin that lacks symbols when every other attempt has failed. */
bool attempts_borrow(struct link *link);

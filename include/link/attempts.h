#pragma once

#include "link/link.h"

/* Makes `link` the start of the next attempt. False, with nothing changed, if there is none. */
bool attempts_next(struct link *link, bool linked);

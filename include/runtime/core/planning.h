#pragma once

#include <stdbool.h>

/* Gives every loaded binary a link, or refuses it. Call it without the lock. */
void plan_process(bool early);

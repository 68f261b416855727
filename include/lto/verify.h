/* Holds the joined image against the pieces. */
#pragma once

#include "base/text.h"

/* `image` is an entry of a fatbin. Tells what it lacks, if anything. */
problem lto_verify(struct arena *arena, bytes_list cubins, struct bytes image);

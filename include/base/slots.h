/* How many jobs may run at once: the cores, the jobserver of make or Ninja, and memory. */
#pragma once

#include "base/text.h"

struct slots {
  size_t limit, running;
  int64_t memory_left;     /* negative if the first job alone needs more than there is */
  int read_end, write_end; /* of the jobserver, or -1 */
  struct buffer tokens;    /* taken from it; they go back as they came */
};

/* `threads` is the user's limit, or 0 for none. */
struct slots *slots_open(struct arena *arena, size_t threads);
/* The first job always gets a slot: it runs in place of this process. */
bool slots_take(struct slots *slots, int64_t memory);
void slots_give_back(struct slots *slots, int64_t memory);

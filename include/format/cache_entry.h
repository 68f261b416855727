/* One result of nvlink and fatbinary, as the cache stores it: a header with a checksum, the key in
 * full, the tools' messages, and the code. */
#pragma once

#include "base/text.h"

struct cache_entry {
  struct bytes key, messages, code;
  bool failed; /* nvlink refused these inputs, and always will */
};

bytes_list cache_entry_write(struct arena *arena, const struct cache_entry *entry);
/* False for a damaged entry. The parts point into `bytes`. */
bool cache_entry_read(struct bytes bytes, struct cache_entry *entry);

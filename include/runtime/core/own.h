/* The binary that this copy of the registration code is in. rdclink makes all its symbols local. */
#pragma once

#include "abi/state.h"

/* What rdclink looks up by name, so the compiler must keep it as it is. */
#define ENTRY __attribute__((used))

/* rdclink writes the table. alone.c or sharing.c defines the state, and with it the entry points
 * through which other binaries, and the files below them, call upwards. */
extern const struct rdclink_table_v2 rdclink_own_table __attribute__((visibility("hidden")));
extern struct rdclink_state rdclink_own_state;
/* Which of the two it is. The compiler leaves out what a program that is alone cannot need. */
extern const bool own_is_alone;

#define own_late (own_is_alone ? NULL : rdclink_own_state.late)
#define own_part(position) table_part(&rdclink_own_table.base, position)
#define own_modules ((const struct rdclink_module *)own_part(rdclink_own_table.base.modules.first))
#define own_module_count (rdclink_own_table.base.modules.count)
#define own_table_has(flag) ((rdclink_own_table.base.flags & RDCLINK_TABLE_##flag) != 0)

static inline size_t fatbin_size(const void *fatbin) {
  const uint64_t *header = fatbin;
  return (header[0] >> 48) + header[1];
}

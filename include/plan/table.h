/* Finds a table in a file or in memory, and checks it, so that no later reader has to. */
#pragma once

#include <elf.h>

#include "abi/table_v2.h"

/* A linked file, as its addresses see it. */
struct address_space {
  const Elf64_Phdr *segments;
  size_t segment_count;
  /* The bytes at an address that space_room has vouched for. */
  const void *(*at)(const struct address_space *space, const Elf64_Phdr *segment, uint64_t address);
};

/* How many bytes can be read from `address` on, and where they are. */
size_t space_room(const struct address_space *space, uint64_t address, const void **bytes);

struct table_search {
  size_t segment, offset; /* start at 0 */
  const uint8_t *note;
  uint32_t version;                  /* of the note */
  uint64_t address;                  /* of the table */
  const struct rdclink_table *table; /* NULL if it is damaged or newer */
  const char *newer_part;            /* "table" or "image" */
  uint32_t newer_version;
};

/* Goes on to the next note of rdclink's. False after the last. */
bool table_search_next(const struct address_space *space, struct table_search *search);
/* The same, without looking at the table. */
bool table_search_note(const struct address_space *space, struct table_search *search);
/* Covers all but the distances, which the host linker fills in. The table's parts must be in it. */
uint64_t table_checksum(const struct rdclink_table_v2 *table);

/* `v2` is NULL for version 1. */
struct rdclink_identity table_identity(const struct rdclink_table *table,
                                       const struct rdclink_table_v2 *v2);

/* Where the uses of a symbol end. They begin at its `first_use`. */
static inline uint32_t table_uses_end(const struct rdclink_table_v2 *v2, uint32_t symbol) {
  const struct rdclink_symbol *symbols = table_part(&v2->base, v2->symbols.first);
  return symbol + 1 < v2->symbols.count ? symbols[symbol + 1].first_use : v2->uses.count;
}

/* In clang's new offload format, an object has an entry for each kernel and variable. clang fixes
 * these layouts. A binary may hold both, and clang 19 does not align its own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { OFFLOAD_PRODUCER_CUDA = 2 };
enum offload_entry_flag {
  OFFLOAD_ENTRY_KIND = 7, /* 0, but for HIP's managed variables, textures and surfaces */
  OFFLOAD_ENTRY_EXTERN = 1 << 3,
  OFFLOAD_ENTRY_CONSTANT = 1 << 4,
};

/* Since clang 20. */
struct offload_entry {
  uint64_t zero;
  uint16_t version, producer;
  uint32_t flags;
  uint64_t host, name; /* addresses */
  uint64_t size;       /* 0 for a kernel */
  uint64_t unused[2];
};

struct offload_entry_19 {
  uint64_t host, name, size;
  uint32_t flags, unused;
};

/* The second word of the old layout is an address, or is left to a relocation. */
static inline bool offload_entry_is_19(const void *entry) {
  struct offload_entry head;
  memcpy(&head, entry, 2 * sizeof(uint64_t));
  return head.zero || head.version != 1;
}

static inline struct offload_entry offload_entry_read(const void *place) {
  struct offload_entry entry;
  struct offload_entry_19 old;
  if (!offload_entry_is_19(place))
    return *(struct offload_entry *)memcpy(&entry, place, sizeof entry);
  memcpy(&old, place, sizeof old);
  return (struct offload_entry){.producer = OFFLOAD_PRODUCER_CUDA,
                                .flags = old.flags,
                                .host = old.host,
                                .name = old.name,
                                .size = old.size};
}

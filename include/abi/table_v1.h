/* The tables and images inside users' binaries, as docs/formats.md specifies them. Released
 * versions never change: a new layout takes a new number, and readers keep the old ones. */
#pragma once

#include "abi/common.h"

enum { RDCLINK_TABLE_VERSION = 1, RDCLINK_IMAGE_VERSION = 1 };

/* The ELF note that leads to a table. Some linkers mix notes of different alignments in one
 * segment, so readers look for its head at every fourth byte. */
static const struct rdclink_note {
  uint32_t name_size, body_size, type;
  char name[8];
  uint8_t distance[8];
} rdclink_note = {8, 8, 1, "rdclink", {0}};
enum { RDCLINK_NOTE_HEAD = sizeof rdclink_note - sizeof rdclink_note.distance };

enum rdclink_module_flag {
  RDCLINK_MODULE_STATEFUL = 1 << 0,    /* has device variables, or cannot be shown not to */
  RDCLINK_MODULE_ARCHIVED = 1 << 1,    /* came from a static library */
  RDCLINK_MODULE_NEEDS_DEVRT = 1 << 2, /* calls the device runtime */
  RDCLINK_MODULE_DEVRT = 1 << 3,       /* is the device runtime */
  RDCLINK_MODULE_OPTIONAL = 1 << 4,    /* a dependency has it; this binary may have a copy */
  RDCLINK_MODULE_ADOPTED = 1 << 5,     /* a library without a table registers it here */
  RDCLINK_MODULE_COPIED = 1 << 6,      /* stateless code of a library that nvcc linked */
  RDCLINK_MODULE_LTO_ONLY = 1 << 7,    /* the driver cannot link it */
  RDCLINK_MODULE_MANAGED = 1 << 8,     /* its host code registers managed variables */
  RDCLINK_MODULE_POINTERS =
      1 << 9, /* its binary's LTO IR has function pointers that the image hides */
  RDCLINK_MODULE_FOREIGN = RDCLINK_MODULE_ADOPTED | RDCLINK_MODULE_COPIED,
};

struct rdclink_module {
  rdclink_position id;
  uint32_t flags;
  struct rdclink_hash hash;
  rdclink_distance wrapper; /* this binary's own fatbin wrapper */
  rdclink_distance copy;    /* foreign: the fatbin as it was at the link */
  uint64_t address;         /* foreign: where its library had it */
  rdclink_position library; /* foreign: the loader's name for that library */
  uint32_t reserved;
};

/* A shared library whose modules an image holds. */
struct rdclink_library {
  rdclink_position name; /* as in its table */
  rdclink_position file; /* the loader's name for it; none for a member of a group */
  struct rdclink_hash code_hash;
  uint64_t reference_hash;
};

enum rdclink_image_flag {
  RDCLINK_IMAGE_PRUNED = 1 << 0, /* holds only the kernels that host code referred to */
};

struct rdclink_image {
  uint32_t version;
  uint32_t flags;
  rdclink_distance fatbin;
  struct rdclink_array libraries; /* rdclink_library, sorted by name */
  struct rdclink_array sources;   /* rdclink_distance: a group's copies of its modules */
  struct rdclink_array dropped;   /* rdclink_position: what pruning left out */
};

enum rdclink_table_flag {
  RDCLINK_TABLE_STATEFUL = 1 << 0, /* must exist once in a process */
  RDCLINK_TABLE_SEPARATE = 1 << 1, /* stays out of its users' images */
  RDCLINK_TABLE_GROUP = 1 << 2,    /* holds the image of a group */
  RDCLINK_TABLE_FOREIGN = 1 << 3,  /* has foreign modules */
  RDCLINK_TABLE_MANAGED = 1 << 4,  /* has modules with managed variables */
};

struct rdclink_table {
  uint32_t version;
  uint32_t size; /* of this header and everything that a position reaches */
  uint32_t flags;
  rdclink_position name;  /* the file's name up to ".so"; none if the link did not know it */
  rdclink_position group; /* path from this binary's folder to its group's library */
  rdclink_position image;
  struct rdclink_array modules; /* rdclink_module, sorted by id */
  struct rdclink_hash code_hash;
  uint64_t reference_hash; /* covers which kernels and variables host code uses */
  rdclink_distance state;
};

static inline const void *table_part(const struct rdclink_table *table, rdclink_position position) {
  return position ? (const char *)table + position : NULL;
}
/* An element of the array of `type` that begins at a position. */
#define TABLE_ITEM(type, table, position, index) \
  ((const type *)table_part(table, position) + (index))

static inline void *distance_follow(const rdclink_distance *distance) {
  return *distance ? (void *)((uintptr_t)distance + (uintptr_t)*distance) : NULL;
}

_Static_assert(sizeof(struct rdclink_module) == 56, "version 1 is fixed");
_Static_assert(sizeof(struct rdclink_library) == 32, "version 1 is fixed");
_Static_assert(sizeof(struct rdclink_image) == 40, "version 1 is fixed");
_Static_assert(sizeof(struct rdclink_table) == 64, "version 1 is fixed");

/* Table version 2, as docs/formats.md specifies it: a whole table of version 1, and then the device
 * symbols. Later versions must begin as this one does, so that its code can find theirs. */
#pragma once

#include "abi/table_v1.h"

enum { RDCLINK_TABLE_VERSION_2 = 2 };

/* patchelf moves notes, so the difference of two distances gives the table's place. Release 1.0.0
 * looks only for its own note. One with the distance 0 makes it refuse to link over this binary,
 * where with none it would quietly keep copies of this binary's variables. */
static const struct rdclink_note_v2 {
  uint32_t name_size, body_size, type;
  char name[8];
  uint8_t to_table[8], to_elf_header[8];
  uint8_t checksum[8]; /* the table's */
  struct rdclink_note stop;
} rdclink_note_v2 = {8, 24 + sizeof(struct rdclink_note), 2, "rdclink", {0}, {0}, {0}, {0}};

enum rdclink_symbol_flag {
  RDCLINK_SYMBOL_STRONG = 1 << 0, /* with none of the first three, it is local */
  RDCLINK_SYMBOL_WEAK = 1 << 1,
  RDCLINK_SYMBOL_IMPORT = 1 << 2,
  RDCLINK_SYMBOL_KERNEL = 1 << 3,
  RDCLINK_SYMBOL_DATA = 1 << 4,
  RDCLINK_SYMBOL_CONSTANT = 1 << 5,      /* data in the constant bank */
  RDCLINK_SYMBOL_STATE = 1 << 6,         /* data that can change */
  RDCLINK_SYMBOL_ADDRESSED = 1 << 7,     /* a function whose address is taken */
  RDCLINK_SYMBOL_RESERVED = 1 << 8,      /* an import that the driver may define */
  RDCLINK_SYMBOL_HOOK = 1 << 9,          /* an import that a kernel leads to */
  RDCLINK_SYMBOL_UNREFERENCED = 1 << 10, /* a kernel that the binary's host code does not name */
  RDCLINK_SYMBOL_UNSET = 1 << 11, /* a blank constant that kernels read and no host code sets */
  RDCLINK_SYMBOL_OWN_LINK =
      1 << 12, /* a function with shared memory or tables that its link places */
  /* Only tables with RDCLINK_TABLE_MIRRORS have these four. */
  RDCLINK_SYMBOL_VTABLE = 1 << 13,  /* one that names functions */
  RDCLINK_SYMBOL_POINTED = 1 << 14, /* a function whose address is taken, and is in no vtable */
  RDCLINK_SYMBOL_CALLS = 1 << 15,   /* a function or kernel that calls through a pointer */
  RDCLINK_SYMBOL_NARROW = 1 << 16,  /* a variable that is too small to hold a pointer */
  RDCLINK_SYMBOL_VISIBLE = RDCLINK_SYMBOL_STRONG | RDCLINK_SYMBOL_WEAK,
};

struct rdclink_symbol {
  uint64_t key;          /* see rdclink_key */
  rdclink_position name; /* of imports, state and strong definitions */
  uint32_t flags;
  uint32_t first_use; /* in `uses`; they end where the next symbol's begin */
  uint32_t detail;    /* state: 1 + its index in `hosts`, or 0. Otherwise a hash of its code */
};

enum rdclink_code_flag {
  RDCLINK_CODE_TAKES_ADDRESSES = 1 << 0,
  RDCLINK_CODE_CALLS_INDIRECTLY = 1 << 1,
  RDCLINK_CODE_POINTERS = RDCLINK_CODE_TAKES_ADDRESSES | RDCLINK_CODE_CALLS_INDIRECTLY,
  RDCLINK_CODE_SHARES_CONSTANTS = 1 << 2, /* has or names one that others can too */
  RDCLINK_CODE_BORROWED = 1 << 3,         /* its variables live in a library that nvcc linked */
  RDCLINK_CODE_FROM_IMAGE =
      1 << 4, /* it is LTO IR: these flags and its variables are the image's */
};

/* One for each rdclink_module. */
struct rdclink_code {
  uint32_t first_symbol, symbol_count;
  uint32_t flags;
  uint32_t constant_size;   /* of what no other module can define too */
  rdclink_distance variant; /* release 1.1.0 kept rewritten PTX here, which nothing reads now */
};

/* What identifies a binary's device code. Module ids have no part in it. */
struct rdclink_identity {
  struct rdclink_hash code;
  uint64_t references;
};

/* A library that the host linker may have dropped, since only device code uses it. */
struct rdclink_wanted {
  struct rdclink_identity identity;
  rdclink_position file;
  uint32_t reserved;
};

enum rdclink_table_v2_flag {
  RDCLINK_TABLE_PLUGIN = 1 << 0, /* its weak variables and archives are its own */
  RDCLINK_TABLE_OPAQUE = 1 << 1, /* has a module whose symbols are unknown */

  RDCLINK_TABLE_LTO_IMAGE = 1 << 2, /* its image may have folded variables away */
  RDCLINK_TABLE_BORROWS = 1 << 3,   /* has a module with RDCLINK_CODE_BORROWED */
  RDCLINK_TABLE_JIT = 1 << 4,       /* exports rdclink_load_module */
  RDCLINK_TABLE_UNFOLDED = 1 << 5,  /* despite LTO, its image has every variable that it uses */
  RDCLINK_TABLE_NAMESAKES = 1 << 6, /* it copes if another's variable takes a host address */
  RDCLINK_TABLE_MIRRORS =
      1 << 7, /* its registration code has mirrors, bound images and successors */
  RDCLINK_TABLE_HIDES_POINTERS = 1 << 8, /* those of its image work in no other link */
  RDCLINK_TABLE_RELEASE_SHIFT = 16,      /* above: the newest CUDA of its modules, as 132; or 0 */
};

struct rdclink_table_v2 {
  struct rdclink_table base; /* its version is 1, and its size covers everything */
  uint64_t checksum;
  uint32_t version;
  uint32_t flags;
  struct rdclink_identity identity;
  uint64_t architectures;       /* equal for binaries that were built for the same ones */
  rdclink_position code;        /* rdclink_code, for each module */
  rdclink_position identities;  /* rdclink_identity, for each library of the image */
  struct rdclink_array symbols; /* rdclink_symbol, module by module */
  struct rdclink_array uses;    /* uint32_t: symbols of the same module */
  struct rdclink_array wanted;  /* rdclink_wanted */
  uint32_t host_count;
  rdclink_position weak_sizes; /* uint32_t for each symbol, if any is a weak constant: its size */
  rdclink_distance hosts;      /* pointers: the host addresses that the loader gave to variables */
};

_Static_assert(sizeof(struct rdclink_note_v2) == 72, "version 2 is fixed");
_Static_assert(sizeof(struct rdclink_symbol) == 24, "version 2 is fixed");
_Static_assert(sizeof(struct rdclink_code) == 24, "version 2 is fixed");
_Static_assert(sizeof(struct rdclink_wanted) == 32, "version 2 is fixed");
_Static_assert(sizeof(struct rdclink_table_v2) == 160, "version 2 is fixed");

/* The 64-bit FNV-1a hash of a name, which ends at a NUL or after `length` bytes. */
static inline uint64_t rdclink_key_of_text(const char *name, size_t length) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (; length-- && *name; name++) hash = (hash ^ (uint8_t)*name) * 0x100000001b3U;
  return hash;
}

static inline uint64_t rdclink_key(const char *name) { return rdclink_key_of_text(name, SIZE_MAX); }

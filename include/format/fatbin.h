/* A fatbin holds one piece of device code in several forms: machine code (SASS, in a cubin), PTX
 * and LTO IR, each for an architecture. It is a 16-byte header and then entries, each a header and
 * a payload that may be compressed. */
#pragma once

#include "abi/common.h"
#include "format/arch.h"

enum { FATBIN_HEADER_SIZE = 16 };

struct fatbin_entry {
  enum code_kind kind;
  struct arch arch;
  uint64_t flags;
  uint64_t plain_size;
  struct bytes whole, payload;
  struct rdclink_hash *memo; /* see fatbin_entry_hash */
};

struct fatbin {
  struct bytes bytes;
  ARRAY(struct fatbin_entry) entries;
};
typedef ARRAY(struct fatbin) fatbin_list;

bool fatbin_is(struct bytes bytes);
/* Reads the fatbin at the start of `bytes`. */
problem fatbin_read(struct arena *arena, struct bytes bytes, struct fatbin *fatbin);
/* Appends those of a section in which a linker has put fatbins one after another. */
problem fatbin_read_all(struct arena *arena, struct bytes bytes, fatbin_list *fatbins);
/* Appends what is linked already in an object or a linked file: images, and code without RDC. */
struct elf_file;
problem fatbin_read_linked(struct arena *arena, const struct elf_file *file, fatbin_list *fatbins);
/* Of the whole entry. It is worked out once. */
struct rdclink_hash fatbin_entry_hash(const struct fatbin_entry *entry);
struct rdclink_hash fatbin_hash(const struct fatbin *fatbin);
bool fatbin_has(const struct fatbin *fatbin, enum code_kind kind);
/* The entry that a link for `target` uses, or NULL. */
const struct fatbin_entry *fatbin_choose(const struct fatbin *fatbin, struct arch target, bool lto);
/* Those that nvlink gets to choose from, whole. Its releases differ in what they take for a target
 * that has no code of its own: 13.1 no longer takes sm_90a for sm_90, and 13.2 takes sm_80 for
 * sm_87. So unless there is no doubt, it gets all that might serve, the likeliest first. */
typedef ARRAY(const struct fatbin_entry *) entry_list;
entry_list fatbin_offer(struct arena *arena, const struct fatbin *fatbin, struct arch target,
                        bool lto);
/* "sm_80, compute_80". */
const char *fatbin_describe(struct arena *arena, const struct fatbin *fatbin);
bool fatbin_entry_is_compressed(const struct fatbin_entry *entry);
bool fatbin_entry_is_debug(const struct fatbin_entry *entry);
/* Not for LTO IR, whose encoding is NVIDIA's own. */
problem fatbin_entry_plain(struct arena *arena, const struct fatbin_entry *entry,
                           struct bytes *plain);
/* A whole entry like this one, compressed in the same way, with other contents. */
struct bytes fatbin_entry_replace(struct arena *arena, const struct fatbin_entry *entry,
                                  struct bytes plain);
/* Those that it was compiled with, such as "-ftz=1 -fmad=1". NULL if they are damaged. */
const char *fatbin_entry_options(struct arena *arena, const struct fatbin_entry *entry);
/* A whole entry, not compressed. */
struct bytes fatbin_entry_of_cubin(struct arena *arena, struct arch arch, struct bytes cubin);
/* A copy of a whole entry, marked as compiled with -G. */
struct bytes fatbin_entry_as_debug(struct arena *arena, struct bytes whole);
/* A fatbin of these whole entries. */
bytes_list fatbin_build(struct arena *arena, bytes_list entries);
/* The same, copied into one piece and read. */
problem fatbin_join(struct arena *arena, bytes_list entries, struct fatbin *fatbin);

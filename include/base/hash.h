/* Content hashes: 128-bit XXH3. Tables hold them, so the function never changes. */
#pragma once

#include "abi/common.h"
#include "base/arena.h"

struct rdclink_hash hash_bytes(struct bytes bytes);
/* The hash of the 32 bytes of `first` and `next`. */
struct rdclink_hash hash_chain(struct rdclink_hash first, struct rdclink_hash next);
bool hash_equal(struct rdclink_hash a, struct rdclink_hash b);
const char *hash_text(struct arena *arena, struct rdclink_hash hash);

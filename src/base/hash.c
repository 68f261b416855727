#include "base/hash.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/text.h"

struct rdclink_hash hash_bytes(struct bytes bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
  return (struct rdclink_hash){hash.low64, hash.high64};
}

struct rdclink_hash hash_chain(struct rdclink_hash first, struct rdclink_hash next) {
  const struct rdclink_hash both[] = {first, next};
  return hash_bytes((struct bytes){(const uint8_t *)both, sizeof both});
}

bool hash_equal(struct rdclink_hash a, struct rdclink_hash b) {
  return a.low == b.low && a.high == b.high;
}

const char *hash_text(struct arena *arena, struct rdclink_hash hash) {
  return text_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}

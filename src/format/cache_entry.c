#include "format/cache_entry.h"

#include <string.h>

#include "base/hash.h"

static const char magic[8] = "rdclink1";

struct header {
  char magic[8];
  struct rdclink_hash checksum;
  uint64_t failed, key_size, messages_size, code_size;
};

static struct rdclink_hash checksum(const struct cache_entry *entry) {
  struct rdclink_hash hash =
      hash_chain((struct rdclink_hash){entry->failed, 0}, hash_bytes(entry->key));
  hash = hash_chain(hash, hash_bytes(entry->messages));
  return hash_chain(hash, hash_bytes(entry->code));
}

bytes_list cache_entry_write(struct arena *arena, const struct cache_entry *entry) {
  struct header *header = NEW(arena, struct header);
  *header = (struct header){
      "", checksum(entry), entry->failed, entry->key.size, entry->messages.size, entry->code.size};
  memcpy(header->magic, magic, sizeof magic);
  bytes_list pieces = {0};
  PUSH(arena, pieces, (struct bytes){(const uint8_t *)header, sizeof *header});
  PUSH(arena, pieces, entry->key);
  PUSH(arena, pieces, entry->messages);
  PUSH(arena, pieces, entry->code);
  return pieces;
}

bool cache_entry_read(struct bytes bytes, struct cache_entry *entry) {
  struct header header;
  if (!bytes_read(bytes, 0, &header, sizeof header) ||
      memcmp(header.magic, magic, sizeof magic) != 0 || header.failed > 1)
    return false;
  entry->failed = header.failed;
  const uint64_t messages = sizeof header + header.key_size, code = messages + header.messages_size;
  return bytes_slice(bytes, sizeof header, header.key_size, &entry->key) &&
         bytes_slice(bytes, messages, header.messages_size, &entry->messages) &&
         bytes_slice(bytes, code, header.code_size, &entry->code) &&
         code + header.code_size == bytes.size && hash_equal(checksum(entry), header.checksum);
}

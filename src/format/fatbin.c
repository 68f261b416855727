#include "format/fatbin.h"

#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "base/hash.h"
#include "base/limits.h"
#include "format/elf_file.h"

struct fatbin_header {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
};

struct entry_header {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t padded_size;
  uint32_t compressed_size, options_place, code_version, sm;
  uint64_t unused_32, flags, unused_48, plain_size;
};

enum {
  FLAG_64_BITS = 0x1,
  FLAG_DEBUG = 0x2,
  FLAG_LINUX = 0x10,
  FLAG_LZ4 = 0x2000,
  FLAG_ZSTD = 0x8000,
  FLAG_SUFFIX_A = 0x100000,
  FLAG_SUFFIX_F = 0x200000,
};

static const char truncated[] = "truncated device code";

bool fatbin_is(struct bytes bytes) {
  uint32_t magic;
  return bytes_read(bytes, 0, &magic, sizeof magic) && magic == FATBIN_MAGIC;
}

static problem read_entry(struct arena *arena, struct bytes body, uint64_t at,
                          struct fatbin_entry *entry) {
  struct entry_header header;
  *entry = (struct fatbin_entry){.memo = NEW(arena, struct rdclink_hash)};
  if (!bytes_read(body, at, &header, sizeof header) || header.header_size < sizeof header ||
      !bytes_slice(body, at + header.header_size, header.padded_size, &entry->payload) ||
      !bytes_slice(body, at, header.header_size + header.padded_size, &entry->whole))
    return truncated;
  entry->kind = header.kind;
  entry->flags = header.flags;
  entry->arch.number = header.sm;
  if (header.flags & FLAG_SUFFIX_A) entry->arch.suffix = 'a';
  if (header.flags & FLAG_SUFFIX_F) entry->arch.suffix = 'f';
  entry->plain_size = header.padded_size;
  if (!(header.flags & (FLAG_LZ4 | FLAG_ZSTD))) return NULL;
  if (!bytes_slice(entry->payload, 0, header.compressed_size, &entry->payload)) return truncated;
  entry->plain_size = header.plain_size;
  if (header.plain_size <= LIMIT_PLAIN_SIZE) return NULL;
  return text_format(arena, "device code that decompresses to %ju MiB; the limit is %d MiB",
                     (uintmax_t)header.plain_size >> 20, LIMIT_PLAIN_SIZE >> 20);
}

problem fatbin_read(struct arena *arena, struct bytes bytes, struct fatbin *fatbin) {
  *fatbin = (struct fatbin){0};
  if (!fatbin_is(bytes)) return "its device code is not a fatbin";
  struct fatbin_header header;
  struct bytes body;
  if (!bytes_read(bytes, 0, &header, sizeof header) || header.header_size < sizeof header ||
      !bytes_slice(bytes, header.header_size, header.size, &body))
    return truncated;
  fatbin->bytes = (struct bytes){bytes.data, header.header_size + body.size};
  for (uint64_t at = 0, count = 1; at < body.size; count++) {
    if (count > LIMIT_FATBIN_ENTRIES)
      return text_format(arena, "a fatbin with over %d entries, the limit", LIMIT_FATBIN_ENTRIES);
    struct fatbin_entry entry;
    problem failure = read_entry(arena, body, at, &entry);
    if (failure) return failure;
    at += entry.whole.size;
    if (entry.kind == CODE_PTX || entry.kind == CODE_SASS || entry.kind == CODE_LTO)
      PUSH(arena, fatbin->entries, entry);
  }
  return NULL;
}

problem fatbin_read_all(struct arena *arena, struct bytes bytes, fatbin_list *fatbins) {
  for (size_t at = 0;;) {
    while (at < bytes.size && !bytes.data[at]) at++;
    if (at == bytes.size) return NULL;
    if (fatbins->count == LIMIT_MODULES)
      return text_format(arena, "over %d modules, the limit", LIMIT_MODULES);
    struct fatbin fatbin;
    problem failure = fatbin_read(arena, (struct bytes){bytes.data + at, bytes.size - at}, &fatbin);
    if (failure) return failure;
    PUSH(arena, *fatbins, fatbin);
    at += fatbin.bytes.size;
  }
}

problem fatbin_read_linked(struct arena *arena, const struct elf_file *file, fatbin_list *fatbins) {
  const struct elf_section *section = elf_file_section(file, ".nv_fatbin");
  return section ? fatbin_read_all(arena, section->contents, fatbins) : NULL;
}

struct rdclink_hash fatbin_entry_hash(const struct fatbin_entry *entry) {
  if (!entry->memo->low) *entry->memo = hash_bytes(entry->whole);
  return *entry->memo;
}

struct rdclink_hash fatbin_hash(const struct fatbin *fatbin) {
  struct rdclink_hash hash = {0};
  EACH (entry, fatbin->entries) hash = hash_chain(hash, fatbin_entry_hash(entry));
  return hash;
}

bool fatbin_has(const struct fatbin *fatbin, enum code_kind kind) {
  EACH (entry, fatbin->entries)
    if (entry->kind == kind) return true;
  return false;
}

/* The kind first, then the newest architecture, then the target's own suffix. */
static uint64_t preference(const struct fatbin_entry *entry, struct arch target, bool lto) {
  if (!arch_serves(entry->kind, entry->arch, target) || (entry->kind == CODE_LTO && !lto)) return 0;
  const uint64_t kind = entry->kind == CODE_LTO ? 3 : 1 + (entry->kind == CODE_SASS);
  return kind << 40 | (uint64_t)entry->arch.number << 1 | (entry->arch.suffix == target.suffix);
}

const struct fatbin_entry *fatbin_choose(const struct fatbin *fatbin, struct arch target,
                                         bool lto) {
  const struct fatbin_entry *best = NULL;
  EACH (entry, fatbin->entries)
    if (preference(entry, target, lto) > (best ? preference(best, target, lto) : 0)) best = entry;
  return best;
}

entry_list fatbin_offer(struct arena *arena, const struct fatbin *fatbin, struct arch target,
                        bool lto) {
  const struct fatbin_entry *chosen = fatbin_choose(fatbin, target, lto);
  const bool is_sure = chosen && (chosen->kind == CODE_LTO ||
                                  (chosen->kind == CODE_SASS && arch_equal(chosen->arch, target)));
  entry_list offer = {0};
  if (chosen) PUSH(arena, offer, chosen);
  EACH (entry, fatbin->entries) {
    const bool may_serve = entry->kind != CODE_LTO && entry->arch.number / 10 == target.number / 10;
    const bool is_older_ptx = entry->kind == CODE_PTX && arch_serves(CODE_PTX, entry->arch, target);
    if (is_sure || entry == chosen || entry->arch.number > target.number) continue;
    if (may_serve || is_older_ptx) PUSH(arena, offer, entry);
  }
  return offer;
}

const char *fatbin_describe(struct arena *arena, const struct fatbin *fatbin) {
  static const enum code_kind kinds[] = {CODE_SASS, CODE_PTX, CODE_LTO};
  string_list names = {0};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    arch_list archs = {0};
    EACH (entry, fatbin->entries)
      if (entry->kind == kinds[i]) arch_list_add(arena, &archs, entry->arch);
    EACH (arch, archs) PUSH(arena, names, arch_text(arena, kinds[i], *arch));
  }
  return names.count ? text_join(arena, names, ", ") : "no code";
}

bool fatbin_entry_is_compressed(const struct fatbin_entry *entry) {
  return entry->flags & (FLAG_LZ4 | FLAG_ZSTD);
}

bool fatbin_entry_is_debug(const struct fatbin_entry *entry) { return entry->flags & FLAG_DEBUG; }

problem fatbin_entry_plain(struct arena *arena, const struct fatbin_entry *entry,
                           struct bytes *plain) {
  const struct bytes packed = entry->payload;
  *plain = packed;
  if (!(entry->flags & (FLAG_LZ4 | FLAG_ZSTD))) return NULL;
  char *data = malloc(entry->plain_size + 1);
  if (!data) return "its device code is too large for the memory that is left";
  arena_defer(arena, free, data);
  size_t size = SIZE_MAX;
  if (entry->flags & FLAG_ZSTD)
    size = ZSTD_decompress(data, entry->plain_size, packed.data, packed.size);
  else if (packed.size <= LZ4_MAX_INPUT_SIZE)
    size = (size_t)LZ4_decompress_safe((const char *)packed.data, data, (int)packed.size,
                                       (int)entry->plain_size);
  /* Both libraries return errors as huge sizes. */
  if (size > entry->plain_size) return "damaged device code (it does not decompress)";
  *plain = (struct bytes){(const uint8_t *)data, size};
  return NULL;
}

struct bytes fatbin_entry_replace(struct arena *arena, const struct fatbin_entry *entry,
                                  struct bytes plain) {
  struct entry_header header;
  bytes_read(entry->whole, 0, &header, sizeof header);
  const size_t room = ZSTD_compressBound(plain.size) + plain.size / 255 + 16;
  uint8_t *whole = arena_alloc(arena, header.header_size + room),
          *payload = whole + header.header_size;
  size_t size = plain.size;
  if (entry->flags & FLAG_ZSTD)
    size = ZSTD_compress(payload, room, plain.data, plain.size, ZSTD_CLEVEL_DEFAULT);
  else if (entry->flags & FLAG_LZ4)
    size = (size_t)LZ4_compress_default((const char *)plain.data, (char *)payload, (int)plain.size,
                                        (int)room);
  else
    memcpy(payload, plain.data, plain.size);
  if (entry->flags & (FLAG_ZSTD | FLAG_LZ4)) {
    header.compressed_size = (uint32_t)size;
    header.plain_size = plain.size;
  }
  header.padded_size = (size + 7) / 8 * 8;
  memcpy(whole, entry->whole.data, header.header_size);
  memcpy(whole, &header, sizeof header);
  return (struct bytes){whole, header.header_size + header.padded_size};
}

const char *fatbin_entry_options(struct arena *arena, const struct fatbin_entry *entry) {
  struct entry_header header;
  uint32_t range[2];
  struct bytes text;
  bytes_read(entry->whole, 0, &header, sizeof header);
  if (!header.options_place) return "";
  if (!bytes_read(entry->whole, header.options_place, range, sizeof range) ||
      !bytes_slice(entry->whole, range[0], range[1], &text))
    return NULL;
  return text_copy(arena, text.data, text.size);
}

struct bytes fatbin_entry_of_cubin(struct arena *arena, struct arch arch, struct bytes cubin) {
  enum { ENTRY_VERSION = 0x101, CUBIN_VERSION = 0x10008 };
  const struct entry_header header = {.kind = CODE_SASS,
                                      .version = ENTRY_VERSION,
                                      .header_size = sizeof header,
                                      .padded_size = (cubin.size + 7) / 8 * 8,
                                      .code_version = CUBIN_VERSION,
                                      .sm = arch.number,
                                      .flags = FLAG_64_BITS | FLAG_LINUX |
                                               (arch.suffix == 'a' ? FLAG_SUFFIX_A : 0) |
                                               (arch.suffix == 'f' ? FLAG_SUFFIX_F : 0)};
  uint8_t *whole = arena_alloc(arena, sizeof header + header.padded_size);
  memcpy(whole, &header, sizeof header);
  memcpy(whole + sizeof header, cubin.data, cubin.size);
  return (struct bytes){whole, sizeof header + header.padded_size};
}

struct bytes fatbin_entry_as_debug(struct arena *arena, struct bytes whole) {
  struct entry_header *header = arena_copy(arena, whole.data, whole.size);
  header->flags |= FLAG_DEBUG;
  return (struct bytes){(const uint8_t *)header, whole.size};
}

bytes_list fatbin_build(struct arena *arena, bytes_list entries) {
  struct fatbin_header *header = NEW(arena, struct fatbin_header);
  *header = (struct fatbin_header){FATBIN_MAGIC, 1, sizeof *header, 0};
  bytes_list pieces = {0};
  PUSH(arena, pieces, (struct bytes){(const uint8_t *)header, sizeof *header});
  EACH (entry, entries) {
    header->size += entry->size;
    PUSH(arena, pieces, *entry);
  }
  return pieces;
}

problem fatbin_join(struct arena *arena, bytes_list entries, struct fatbin *fatbin) {
  struct buffer whole = {.arena = arena};
  EACH (piece, fatbin_build(arena, entries)) buffer_add(&whole, piece->data, piece->size);
  return fatbin_read(arena, buffer_bytes(&whole), fatbin);
}

/* Results of nvlink, by content. Whatever goes wrong here only costs time. */
#pragma once

#include "base/context.h"
#include "format/cache_entry.h"

struct cache {
  struct arena *arena;
  const char *folder;
  uint64_t limit; /* in bytes */
  int locks;      /* a descriptor, or -1 */
};

struct cache_file {
  const char *path;
  uint64_t size;
  double used; /* when, in seconds */
};
typedef ARRAY(struct cache_file) cache_file_list;

struct cache_totals {
  uint64_t entries, size, hits, misses;
};

/* From RDCLINK_CACHE_DIR and RDCLINK_CACHE_SIZE. NULL if there is no place for one. */
struct cache *cache_open(struct context *context);
/* The hash of a program's contents, which is remembered until the file changes. */
const char *cache_program_hash(struct cache *cache, const char *path);
/* Counts a hit, and marks the entry as used. */
bool cache_load(struct cache *cache, const char *key, struct cache_entry *entry);
/* False while another process makes this entry. The claim ends with cache_release or this process.
 */
bool cache_claim(struct cache *cache, const char *key);
void cache_release(struct cache *cache, const char *key);
void cache_count_miss(struct cache *cache);
void cache_store(struct cache *cache, const struct cache_entry *entry);
/* To its limit. This reads the whole folder, so it follows a row of stores. */
void cache_trim(struct cache *cache);
/* The entries, most recently used first. */
cache_file_list cache_list(struct cache *cache);
struct cache_totals cache_totals(struct cache *cache);
/* Removes only what the cache itself wrote. */
problem cache_clear(struct cache *cache);

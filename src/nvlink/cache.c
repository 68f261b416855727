/* The folder holds KEY.entry for each result, HASH.program for each nvlink seen, two counters, and
 * a file whose bytes serve as locks. Files take the folder's permissions, so that whoever shares
 * the folder shares them. */
#include "nvlink/cache.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"

enum { HASH_DIGITS = 32, ABANDONED_SECONDS = 3600 };
static const uint64_t default_limit = 2ULL << 30;

static uint64_t read_limit(struct context *context) {
  const char *text = getenv("RDCLINK_CACHE_SIZE");
  if (!text || !*text) return default_limit;
  char *unit;
  const uint64_t number = strtoull(text, &unit, 10);
  static const char units[] = "KMG";
  const char *scale = *unit ? strchr(units, toupper((uint8_t)*unit)) : NULL;
  const unsigned shift = scale ? 10 * (unsigned)(scale - units + 1) : 0;
  if (isdigit((uint8_t)*text) && (!*unit || (scale && !unit[1])) && number <= UINT64_MAX >> shift)
    return number << shift;
  diag_warning(context, "RDCLINK_CACHE_SIZE is %s, not a size such as 500M: using 2G", text);
  return default_limit;
}

static void close_locks(void *resource) {
  const struct cache *cache = resource;
  if (cache->locks >= 0) close(cache->locks);
}

struct cache *cache_open(struct context *context) {
  static const char *const places[][2] = {
      {"RDCLINK_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/rdclink"}, {"HOME", "/.cache/rdclink"}};
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    const char *base = getenv(places[i][0]);
    if (!base || !*base) continue;
    struct cache *cache = NEW(context->arena, struct cache);
    *cache = (struct cache){context->arena, text_format(context->arena, "%s%s", base, places[i][1]),
                            read_limit(context), -1};
    arena_defer(context->arena, close_locks, cache);
    return cache;
  }
  return NULL;
}

static mode_t file_mode(const struct cache *cache) {
  struct stat status;
  return stat(cache->folder, &status) == 0 ? status.st_mode & 0666 : 0600;
}

static int open_shared(const struct cache *cache, const char *name, int flags) {
  const char *path = path_join(cache->arena, cache->folder, name);
  flags |= O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  int descriptor = open(path, flags);
  if (descriptor >= 0 || !path_make_folder(cache->arena, cache->folder)) return descriptor;
  descriptor = open(path, flags | O_CREAT, 0600);
  if (descriptor >= 0) fchmod(descriptor, file_mode(cache));
  return descriptor;
}

/* A counter is the length of a file, so that adding to it needs no lock. */
static void count(const struct cache *cache, const char *name) {
  const int descriptor = open_shared(cache, name, O_APPEND);
  if (descriptor < 0) return;
  const ssize_t written = write(descriptor, ".", 1);
  (void)written;
  close(descriptor);
}

void cache_count_miss(struct cache *cache) { count(cache, "misses"); }

static const char *file_for(const struct cache *cache, struct bytes key, const char *kind) {
  return text_format(cache->arena, "%s/%s.%s", cache->folder,
                     hash_text(cache->arena, hash_bytes(key)), kind);
}

static bool read_entry(struct cache *cache, const char *path, struct bytes key,
                       struct cache_entry *entry) {
  struct bytes contents;
  return !file_map(cache->arena, path, &contents) && cache_entry_read(contents, entry) &&
         entry->key.size == key.size && !memcmp(entry->key.data, key.data, key.size);
}

static void write_entry(struct cache *cache, const char *path, const struct cache_entry *entry) {
  struct arena brief = {0};
  struct output *output;
  if (path_make_folder(&brief, cache->folder) &&
      !output_prepare(&brief, path, cache_entry_write(&brief, entry), &output) &&
      !output_commit(output))
    chmod(path, file_mode(cache));
  arena_free(&brief);
}

const char *cache_program_hash(struct cache *cache, const char *path) {
  struct arena *arena = cache->arena;
  struct stat status = {0};
  stat(path, &status);
  struct cache_entry memo = {0};
  const struct bytes key = bytes_of_text(
      text_format(arena, "%s %s %jd %jd.%ld %jd.%ld", path, path_identity(arena, path),
                  (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                  (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
  const char *file = file_for(cache, key, "program");
  if (read_entry(cache, file, key, &memo)) return text_copy(arena, memo.code.data, memo.code.size);
  struct arena brief = {0};
  struct bytes contents;
  /* A program may be executable and not readable. */
  if (file_map(&brief, path, &contents)) contents = status.st_size ? key : bytes_of_text("");
  const char *hash = hash_text(arena, hash_bytes(contents));
  arena_free(&brief);
  write_entry(cache, file,
              &(struct cache_entry){key, bytes_of_text(""), bytes_of_text(hash), false});
  return hash;
}

bool cache_load(struct cache *cache, const char *key, struct cache_entry *entry) {
  const char *path = file_for(cache, bytes_of_text(key), "entry");
  if (!read_entry(cache, path, bytes_of_text(key), entry)) return false;
  utimensat(AT_FDCWD, path, NULL, 0);
  count(cache, "hits");
  return true;
}

static bool set_lock(const struct cache *cache, const char *key, short type) {
  struct flock lock = {
      .l_type = type, .l_start = (off_t)(hash_bytes(bytes_of_text(key)).low >> 2), .l_len = 1};
  return fcntl(cache->locks, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool cache_claim(struct cache *cache, const char *key) {
  if (cache->locks < 0) cache->locks = open_shared(cache, "locks", 0);
  return set_lock(cache, key, F_WRLCK);
}

void cache_release(struct cache *cache, const char *key) { set_lock(cache, key, F_UNLCK); }

static bool has_form(const char *name, const char *kind) {
  return strspn(name, "0123456789abcdef") == HASH_DIGITS && text_equal(name + HASH_DIGITS, kind);
}

static bool is_entry(const char *name) { return has_form(name, ".entry"); }

static bool is_temporary(const char *name) { return text_starts(name, ".rdclink-"); }

static bool is_own_file(const char *name) {
  return is_entry(name) || is_temporary(name) || has_form(name, ".program") ||
         text_among(name, "hits misses");
}

static int compare_use(const void *left, const void *right) {
  const struct cache_file *a = left, *b = right;
  return (a->used < b->used) - (a->used > b->used);
}

static cache_file_list list_files(struct cache *cache, bool (*wanted)(const char *name)) {
  cache_file_list files = {0};
  DIR *folder = opendir(cache->folder);
  if (!folder) return files;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    struct stat status;
    if (wanted(entry->d_name) &&
        fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
      PUSH(cache->arena, files,
           (struct cache_file){
               path_join(cache->arena, cache->folder, entry->d_name), (uint64_t)status.st_size,
               (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9});
  }
  closedir(folder);
  SORT(files, compare_use);
  return files;
}

cache_file_list cache_list(struct cache *cache) { return list_files(cache, is_entry); }

void cache_trim(struct cache *cache) {
  uint64_t size = 0;
  EACH (entry, cache_list(cache))
    if ((size += entry->size) > cache->limit) unlink(entry->path);
  EACH (file, list_files(cache, is_temporary))
    if (file->used + ABANDONED_SECONDS < (double)time(NULL)) unlink(file->path);
}

void cache_store(struct cache *cache, const struct cache_entry *entry) {
  if (entry->key.size + entry->code.size < cache->limit)
    write_entry(cache, file_for(cache, entry->key, "entry"), entry);
}

static uint64_t counter(const struct cache *cache, const char *name) {
  struct stat status;
  return stat(path_join(cache->arena, cache->folder, name), &status) == 0 ? (uint64_t)status.st_size
                                                                          : 0;
}

struct cache_totals cache_totals(struct cache *cache) {
  const cache_file_list entries = cache_list(cache);
  struct cache_totals totals = {entries.count, 0, counter(cache, "hits"), counter(cache, "misses")};
  EACH (entry, entries) totals.size += entry->size;
  return totals;
}

problem cache_clear(struct cache *cache) {
  EACH (file, list_files(cache, is_own_file))
    if (unlink(file->path) != 0 && errno != ENOENT)
      return text_format(cache->arena, "cannot remove %s: %s", file->path, strerror(errno));
  return NULL;
}

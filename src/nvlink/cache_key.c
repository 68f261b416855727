#include "nvlink/cache_key.h"

#include <stdio.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "nvlink/user_options.h"

/* A forwarding script stays the same when the program behind it is upgraded. */
static void add_program(struct buffer *key, const struct nvlink_settings *settings,
                        const char *path) {
  const char *name = path_name(path), *real = path_join(key->arena, settings->toolkit->home, name);
  const char *hash = cache_program_hash(settings->cache, path);
  const char *behind = text_equal(real, path) ? hash : cache_program_hash(settings->cache, real);
  buffer_format(key, "%s %s\n", name, hash);
  if (!text_equal(behind, hash)) buffer_format(key, "real-%s %s\n", name, behind);
}

bool cache_key_is_possible(struct context *context, const struct nvlink_settings *settings) {
  const char *word = user_options_outside_file(context->arena, settings->options, settings->lto);
  if (word && settings->explain_cache)
    fprintf(stderr, "rdclink: not cached, since an option names a file: %s\n",
            text_printable(context->arena, word));
  return !word;
}

const char *cache_key_of_tools(struct arena *arena, const struct nvlink_settings *settings) {
  struct buffer key = {.arena = arena};
  buffer_format(&key, "key-version 3\n");
  add_program(&key, settings, settings->toolkit->nvlink);
  add_program(&key, settings, settings->toolkit->fatbinary);
  if (settings->libnvvm)
    buffer_format(&key, "libnvvm %s\n", cache_program_hash(settings->cache, settings->libnvvm));
  if (settings->devrt)
    buffer_format(&key, "cudadevrt %s\n",
                  cache_program_hash(settings->cache, settings->devrt_path));
  return buffer_text(&key);
}

const char *cache_key_of_parts(struct arena *arena, const struct nvlink_settings *settings) {
  struct buffer key = {.arena = arena};
  add_program(&key, settings, settings->toolkit->ptxas);
  return buffer_text(&key);
}

static void add_options(struct buffer *key, const char *tag, string_list command) {
  buffer_format(key, "%s", tag);
  for (size_t i = 1; i < command.count; i++)
    buffer_format(key, " %zu:%s", bytes_of_text(command.items[i]).size,
                  text_printable(key->arena, command.items[i]));
  buffer_format(key, "\n");
}

const char *cache_key(struct arena *arena, const struct nvlink_job *job) {
  struct buffer key = {.arena = arena};
  buffer_format(&key, "%s", job->settings->tools_key);
  if (job->settings->parts_key) buffer_format(&key, "%s", job->settings->parts_key);
  add_options(&key, job->kind == JOB_ASSEMBLE ? "ptxas-options" : "nvlink-options",
              nvlink_job_link_command(arena, job));
  if (job->kind == JOB_LINK)
    add_options(&key, "fatbinary-options", nvlink_job_fatbinary_command(arena, job));
  if (job->input.size) buffer_format(&key, "input %s\n", hash_text(arena, hash_bytes(job->input)));
  EACH (module, job->modules) {
    buffer_format(&key, "module");
    EACH (entry, nvlink_job_offer(arena, job, *module))
      buffer_format(&key, " %s", hash_text(arena, fatbin_entry_hash(*entry)));
    if (job->settings->prune && job->kind == JOB_LINK)
      buffer_format(&key, " references %s", hash_text(arena, module_reference_hash(*module)));
    buffer_format(&key, "\n");
  }
  return buffer_text(&key);
}

static struct map index_lines(struct arena *arena, struct bytes key) {
  struct map index = {0};
  EACH (line, text_split(arena, text_copy(arena, key.data, key.size), '\n'))
    map_add(arena, &index, *line, *line);
  return index;
}

/* The lines of the stored key that has the most in common with `lines`. */
static struct map nearest_key(struct cache *cache, string_list lines) {
  enum { MOST_COMPARED = 200 };
  const cache_file_list files = cache_list(cache);
  struct map nearest = {0};
  size_t best = 0;
  for (size_t i = 0; i < files.count && i < MOST_COMPARED; i++) {
    struct bytes contents;
    struct cache_entry entry;
    if (file_map(cache->arena, files.items[i].path, &contents) ||
        !cache_entry_read(contents, &entry))
      continue;
    const struct map index = index_lines(cache->arena, entry.key);
    size_t shared = 0;
    EACH (line, lines) shared += map_get(&index, *line) != NULL;
    if (shared <= best) continue;
    best = shared;
    nearest = index;
  }
  return nearest;
}

void cache_key_explain(struct context *context, const struct nvlink_job *job, bool hit) {
  struct arena *arena = context->arena;
  const string_list lines = text_split(arena, job->key, '\n');
  const struct map nearest = hit ? (struct map){0} : nearest_key(job->settings->cache, lines);
  fprintf(stderr, "rdclink: cache %s for %s%s\n", hit ? "hit" : "miss",
          text_printable(arena, job->label),
          nearest.entries ? "; * marks what the nearest entry lacks" : "");
  size_t module = 0;
  EACH (line, lines) {
    if (!**line) continue;
    const char *origin =
        text_starts(*line, "module ") ? module_describe(arena, job->modules.items[module++]) : "";
    fprintf(stderr, "%c %s%s%s\n", nearest.entries && !map_get(&nearest, *line) ? '*' : ' ', *line,
            *origin ? "  " : "", text_printable(arena, origin));
  }
}

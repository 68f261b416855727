#include "base/hash.h"
#include "report/check.h"

static bool is_group(const struct binary *binary) {
  return text_equal(binary->subject->kind, "group");
}

static void report_stale(const struct audit *audit, const struct binary *holder,
                         const char *library, const char *how) {
  diag_error(audit->context, "the image of %s is out of date: %s %s", holder->library->path,
             library, how);
  diag_hint(audit->context, "relink %s", holder->library->path);
}

static bool is_covered_by(const struct audit *audit, const struct binary *holder,
                          const struct binary *binary) {
  struct arena *arena = audit->context->arena;
  FOR_EACH (user, audit->binaries) {
    if (user != holder && map_get(&audit->survey->groups, user->library->path) != holder->library)
      continue;
    if (user == binary) return true;
    const library_list reached = libraries_reach(arena, user->library->needs, true);
    FOR_EACH (library, reached)
      if (*library == binary->library) return true;
  }
  return false;
}

static void check_tabled_library(const struct audit *audit, const struct binary *holder,
                                 const struct binary *binary) {
  const struct table_library *record = binary_record(holder, binary->library);
  const struct table *table = binary->library->tables.items;
  const bool pruned = subject_image(holder->subject)->image_flags & RDCLINK_IMAGE_PRUNED;
  if (!record && !(table->has_image &&
                   library_cudart(audit->context->arena, binary->library) == CUDART_STATIC))
    report_stale(audit, holder, binary->library->path, "has device code that it lacks");
  else if (record && !hash_equal(record->record.code_hash, table->header.code_hash))
    report_stale(audit, holder, binary->library->path, "has other device code now");
  else if (record && pruned && record->record.reference_hash != table->header.reference_hash)
    report_stale(audit, holder, binary->library->path,
                 "may now use kernels or variables that were dropped");
}

static void report_unloaded(const struct audit *audit, const struct binary *holder,
                            const char *file) {
  diag_error(audit->context, "the image of %s needs %s, which will not be loaded",
             holder->library->path, file);
  diag_hint(
      audit->context,
      "link it with -Wl,--no-as-needed, as rdclink wrap does, and put its folder on the run path");
}

static const struct binary *loaded_as(const struct audit *audit, const struct binary *holder,
                                      const char *file) {
  FOR_EACH (binary, audit->binaries)
    if (text_equal(binary->library->file, file) &&
        (binary->global || binary_loads(holder, binary->library)))
      return binary;
  return NULL;
}

static bool is_merely_loaded(const struct binary *holder, const char *file) {
  FOR_EACH (library, holder->closure)
    if (text_equal((*library)->file, file)) return true;
  return false;
}

static void check_recorded_libraries(const struct audit *audit, const struct binary *holder,
                                     const struct table *image) {
  FOR_EACH (record, image->libraries) {
    if (!record->file || is_group(holder)) continue;
    const struct binary *binary = loaded_as(audit, holder, record->file);
    if (!binary && !is_merely_loaded(holder, record->file))
      report_unloaded(audit, holder, record->file);
    else if (!binary || !binary->library->tables.count)
      report_stale(audit, holder, record->file, "is no longer built with rdclink");
  }
}

static void check_foreign_modules(const struct audit *audit, const struct binary *holder,
                                  const struct table *table) {
  struct map reported = {0};
  FOR_EACH (entry, table->modules) {
    if (!entry->library || map_get(&reported, entry->library)) continue;
    const struct binary *binary = loaded_as(audit, holder, entry->library);
    bool same = false;
    if (binary)
      FOR_EACH (module, binary->subject->modules)
        same |= hash_equal(fatbin_hash(&(*module)->fatbin), entry->record.hash);
    if (same || (!binary && (entry->record.flags & RDCLINK_MODULE_COPIED))) continue;
    map_add(audit->context->arena, &reported, entry->library, entry);
    if (binary)
      report_stale(audit, holder, binary->library->path, "has other device code now");
    else
      report_unloaded(audit, holder, entry->library);
  }
}

static void check_dependencies_exist(const struct audit *audit, const struct binary *binary) {
  FOR_EACH (name, binary->library->not_found) {
    diag_error(audit->context, "%s needs %s, which will not be loaded: it was not found",
               binary->library->path, *name);
    diag_hint(audit->context, "put its folder on the run path, or in LD_LIBRARY_PATH");
  }
  const char *group = binary->library->tables.count ? binary->library->tables.items[0].group : NULL;
  if (!group || map_get(&audit->survey->groups, binary->library->path)) return;
  diag_error(audit->context, "%s needs its group %s, which will not be loaded: it was not found",
             binary->library->path, group);
  diag_hint(audit->context, "build it with rdclink group, and install it beside its members");
}

void check_images(const struct audit *audit) {
  FOR_EACH (holder, audit->binaries) {
    check_dependencies_exist(audit, holder);
    FOR_EACH (table, holder->library->tables) check_foreign_modules(audit, holder, table);
    const struct table *image = subject_image(holder->subject);
    if (!image || holder->home != holder) continue;
    check_recorded_libraries(audit, holder, image);
    FOR_EACH (binary, audit->binaries)
      if (binary != holder && binary->library->kind == LIBRARY_TABLED &&
          is_covered_by(audit, holder, binary))
        check_tabled_library(audit, holder, binary);
  }
}

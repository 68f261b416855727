#include "base/hash.h"
#include "report/check.h"

static void report_stale(const struct audit *audit, const struct binary *holder,
                         const char *library, const char *how) {
  diag_error(audit->context, "the image of %s is out of date: %s %s", holder->library->path,
             library, how);
  diag_hint(audit->context, "relink %s", holder->library->path);
}

/* The planner has named the library. This finds out what about it has changed. */
static void explain_staleness(const struct audit *audit, const struct binary *holder) {
  const char *how = "is no longer built with rdclink";
  EACH (binary, audit->binaries) {
    if (!text_equal(binary->library->path, holder->stale_library) || !binary->library->tables.count)
      continue;
    const struct table *table = binary->library->tables.items;
    how = "has other device code now";
    EACH (record, subject_image(holder->subject)->libraries)
      if (hash_equal(record->identity.code, table->identity.code) &&
          record->identity.references != table->identity.references)
        how = "may now use kernels or variables that were dropped";
  }
  report_stale(audit, holder, holder->stale_library, how);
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
  EACH (binary, audit->binaries)
    if (text_equal(binary->library->file, file) &&
        (binary->global || binary_loads(holder, binary->library)))
      return binary;
  return NULL;
}

/* Version 2 opens what the host linker dropped. */
static void check_recorded_libraries(const struct audit *audit, const struct binary *holder,
                                     const struct table *image) {
  if (image->v2 || (image->header.flags & RDCLINK_TABLE_GROUP)) return;
  EACH (record, image->libraries)
    if (record->file && !loaded_as(audit, holder, record->file))
      report_unloaded(audit, holder, record->file);
}

static void check_foreign_modules(const struct audit *audit, const struct binary *holder,
                                  const struct table *table) {
  struct map reported = {0};
  EACH (entry, table->modules) {
    if (!entry->library || map_get(&reported, entry->library)) continue;
    const struct binary *binary = loaded_as(audit, holder, entry->library);
    bool same = false;
    if (binary)
      EACH (module, binary->subject->modules)
        same |= hash_equal(fatbin_hash(&(*module)->fatbin), entry->record.hash);
    if (same || (!binary && (entry->record.flags & RDCLINK_MODULE_COPIED))) continue;
    map_add(audit->context->arena, &reported, entry->library, entry);
    if (binary)
      report_stale(audit, holder, binary->library->path, "has other device code now");
    else
      report_unloaded(audit, holder, entry->library);
  }
}

/* These come with the driver, on the machine that has the GPU. None holds RDC. */
static bool is_of_driver(const char *name) {
  return text_starts(name, "libcuda.so") || text_starts(name, "libnvidia-") ||
         text_starts(name, "libnvcuvid.so") || text_starts(name, "libnvoptix.so");
}

/* Python loads PyTorch's libraries before it opens an extension, and the loader then takes those.
 * A program has nobody to do that. */
static bool may_be_loaded_already(const struct audit *audit, const struct binary *binary,
                                  const char *name) {
  if (audit->survey->is_package) return true;
  if (binary->global && audit->binaries.items[0].library->dynamic.is_program) return false;
  EACH (table, binary->library->tables) {
    if (list_has(table->wanted, name)) return false;
    EACH (record, table->libraries)
      if (record->file && text_equal(record->file, name)) return false;
  }
  return true;
}

static void check_dependencies_exist(const struct audit *audit, const struct binary *binary) {
  EACH (name, binary->library->not_found) {
    if (is_of_driver(*name)) continue;
    if (may_be_loaded_already(audit, binary, *name)) {
      diag_warning(audit->context,
                   "%s needs %s, which was not found: any device code in it is unchecked",
                   binary->library->path, *name);
      continue;
    }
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
  EACH (holder, audit->binaries) {
    check_dependencies_exist(audit, holder);
    EACH (table, holder->library->tables) check_foreign_modules(audit, holder, table);
    const struct table *image = subject_image(holder->subject);
    if (holder->stale_library)
      explain_staleness(audit, holder);
    else if (image)
      check_recorded_libraries(audit, holder, image);
  }
}

#include "report/survey.h"

#include "base/file.h"
#include "base/path.h"
#include "inputs/library_code.h"
#include "inputs/units.h"
#include "toolkit/compiler.h"

const struct table *subject_image(const struct subject *subject) {
  if (subject->library)
    EACH (table, subject->library->tables)
      if (table->has_image) return table;
  return NULL;
}

bool image_has_lto(const struct table *table) {
  return table->v2 && (table->v2->flags & RDCLINK_TABLE_LTO_IMAGE);
}

static void add_linked_file(struct context *context, struct survey *survey,
                            const struct library *library, bool named) {
  EACH (known, survey->subjects)
    if (known->library == library) return;
  const bool group =
      library->tables.count && (library->tables.items[0].header.flags & RDCLINK_TABLE_GROUP);
  struct subject subject = {.path = library->path,
                            .kind = library->dynamic.is_program ? "program" : "library",
                            .covered = library->covered,
                            .library = library,
                            .named = named};
  if (group) subject.kind = "group";
  subject.modules = library_read_code(context, library, NULL);
  problem failure = fatbin_read_linked(context->arena, &library->elf, &subject.linked_code);
  if (failure) diag_error(context, "%s: %s", library->path, failure);
  PUSH(context->arena, survey->subjects, subject);
}

static void add_objects(struct context *context, struct survey *survey, const char *path,
                        unit_list units) {
  struct arena *arena = context->arena;
  const bool archive = units.count != 1 || !text_equal(units.items->name, path);
  struct subject subject = {.path = path, .kind = archive ? "archive" : "object", .named = true};
  EACH (unit, units) {
    string_list own = {0};
    module_ids(arena, &unit->elf, &own, &subject.covered);
    problem failure = modules_read(arena, &unit->elf, unit->name, &subject.modules);
    if (!failure) failure = fatbin_read_linked(arena, &unit->elf, &subject.linked_code);
    if (failure) diag_error(context, "%s: %s", unit->name, failure);
  }
  PUSH(arena, survey->subjects, subject);
}

static bool add_fatbin(struct context *context, struct survey *survey, const char *path) {
  struct bytes contents;
  if (file_map(context->arena, path, &contents) || !fatbin_is(contents)) return false;
  struct subject subject = {.path = path, .kind = "fatbin", .named = true};
  problem failure = fatbin_read_all(context->arena, contents, &subject.linked_code);
  if (failure) diag_error(context, "%s: %s", path, failure);
  PUSH(context->arena, survey->subjects, subject);
  return true;
}

static const struct library *open_file(struct context *context, struct survey *survey,
                                       const char *path) {
  if (add_fatbin(context, survey, path)) return NULL;
  unit_list units = {0};
  const struct library *library = NULL;
  problem failure = units_of_file(context->arena, path, &units);
  const bool linked = units.count == 1 && units.items->elf.header.e_type != ET_REL &&
                      text_equal(units.items->name, path);
  if (!failure && linked)
    failure = library_add(context->arena, &survey->libraries, path, &units.items->elf, &library);
  if (failure) diag_error(context, "%s", failure);
  if (!failure && !linked) add_objects(context, survey, path, units);
  return library;
}

static void open_group(struct context *context, struct survey *survey,
                       const struct library *member) {
  struct arena *arena = context->arena;
  const char *group = member->tables.count ? member->tables.items[0].group : NULL;
  const char *real = path_real(arena, member->path);
  if (!group || !real) return;
  const char *path = path_join(arena, path_folder(arena, real), group);
  if (!path_is_file(path)) path = path_join(arena, path_folder(arena, real), path_name(group));
  const struct library *library =
      path_is_file(path) ? open_file(context, survey, path_real(arena, path)) : NULL;
  if (library) map_add(arena, &survey->groups, member->path, library);
}

struct survey *survey_read(struct context *context, string_list paths) {
  enum { LARGEST_UNRELATED = 64 << 20 }; /* vendors' libraries hold gigabytes of device code */
  struct arena *arena = context->arena;
  struct survey *survey = NEW(arena, struct survey);
  EACH (path, paths) {
    const struct library *library = open_file(context, survey, *path);
    if (library) add_linked_file(context, survey, library, true);
  }
  const __typeof__(survey->libraries.all) *all = &survey->libraries.all;
  if (all->count) {
    struct library_search search = {environment_folders(arena, "LD_LIBRARY_PATH"),
                                    loader_folders(arena, NULL)};
    const uint16_t machine = all->items[0]->elf.header.e_machine;
    if (machine_name(machine))
      list_append(arena, &search.last, system_library_folders(arena, machine, NULL));
    libraries_follow(context, &survey->libraries, search);
  }
  for (size_t i = 0; i < all->count; i++) {
    const struct library *library = all->items[i];
    open_group(context, survey, library);
    const bool has_code = library->elf.bytes.size < LARGEST_UNRELATED &&
                          elf_file_section(&library->elf, ".nv_fatbin");
    if (library_involves_rdc(library) || has_code) add_linked_file(context, survey, library, false);
  }
  return context->errors ? NULL : survey;
}

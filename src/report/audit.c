/* Finds the home of each binary, as runtime/plan.c does in a process. */
#include "report/check.h"

bool binary_loads(const struct binary *binary, const struct library *library) {
  FOR_EACH (each, binary->closure)
    if (*each == library) return true;
  return false;
}

const struct table_library *binary_record(const struct binary *holder,
                                          const struct library *library) {
  const struct table *image = subject_image(holder->subject);
  if (!image || !library->tables.count) return NULL;
  const struct table *table = library->tables.items;
  const struct table_library *found = NULL;
  FOR_EACH (record, image->libraries)
    if (text_equal(record->name, table->name ? table->name : "") &&
        (!found || record->record.code_hash.low == table->header.code_hash.low))
      found = record;
  return found;
}

const struct binary *audit_registrar(const struct audit *audit, const struct binary *binary,
                                     const struct module *module) {
  struct arena *arena = audit->context->arena;
  const char *name = text_format(arena, REGISTER_PREFIX "%s", module->id);
  const bool own = list_has(binary->library->covered, module->id);
  if (own && !library_asks_loader(arena, binary->library, name)) return binary;
  FOR_EACH (other, audit->binaries) {
    if (!other->global && !binary_loads(other, binary->library) &&
        !binary_loads(binary, other->library))
      continue;
    const struct elf_symbol *symbol = library_symbol(arena, other->library, name);
    if (symbol && symbol->section != SHN_UNDEF) return other;
  }
  return own ? binary : NULL;
}

/* Whether loading `opened` brings in the holder's image. */
static bool brings(const struct audit *audit, const struct binary *opened,
                   const struct binary *holder) {
  FOR_EACH (library, opened->closure)
    if (*library == holder->library ||
        map_get(&audit->survey->groups, (*library)->path) == holder->library)
      return true;
  return false;
}

static uint64_t rank(const struct binary *holder) {
  const struct table *image = subject_image(holder->subject);
  return (uint64_t)holder->library->dynamic.is_program << 33 |
         (uint64_t) !!(image->header.flags & RDCLINK_TABLE_GROUP) << 32 | image->libraries.count;
}

static const struct binary *best_holder(const struct audit *audit, const struct binary *opened,
                                        const struct binary *binary) {
  const struct binary *best = NULL;
  FOR_EACH (holder, audit->binaries) {
    const bool holds = holder == binary ? subject_image(holder->subject) != NULL
                                        : binary_record(holder, binary->library) != NULL;
    if (holds && brings(audit, opened, holder) && (!best || rank(holder) > rank(best)))
      best = holder;
  }
  return best;
}

struct audit audit_open(struct context *context, const struct survey *survey) {
  struct arena *arena = context->arena;
  struct audit audit = {.context = context, .survey = survey};
  FOR_EACH (subject, survey->subjects)
    PUSH(arena, audit.binaries,
         (struct binary){subject, subject->library,
                         libraries_reach(arena, (library_list){&subject->library, 1, 0}, false),
                         NULL, false});
  FOR_EACH (binary, audit.binaries)
    binary->global = binary_loads(audit.binaries.items, binary->library);
  FOR_EACH (opened, audit.binaries)
    FOR_EACH (binary, audit.binaries)
      if (opened->subject->named && !binary->home && binary->library->kind == LIBRARY_TABLED &&
          brings(&audit, opened, binary))
        binary->home = best_holder(&audit, opened, binary);
  FOR_EACH (binary, audit.binaries) {
    if (binary->library->kind == LIBRARY_TABLED) continue;
    const module_list modules = binary->subject->modules;
    const struct binary *registrar =
        modules.count ? audit_registrar(&audit, binary, modules.items[0]) : binary;
    binary->home =
        registrar && registrar->library->kind == LIBRARY_TABLED ? registrar->home : registrar;
  }
  return audit;
}

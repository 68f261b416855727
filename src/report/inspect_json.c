#include <jansson.h>
#include <stdio.h>

#include "base/hash.h"
#include "report/inspect.h"

/* JSON cannot hold bytes that are not UTF-8, so those names appear with \xNN. */
static json_t *text(struct arena *arena, const char *value) {
  if (!value) return json_null();
  json_t *string = json_string(value);
  return string ? string : json_string(text_printable(arena, value));
}

static json_t *texts(struct arena *arena, string_list values) {
  json_t *array = json_array();
  EACH (value, values) json_array_append_new(array, text(arena, *value));
  return array;
}

static json_t *describe_code(struct arena *arena, const struct fatbin *fatbin) {
  static const char *const linkages[] = {"undefined", "local", "weak", "global"};
  json_t *archs = json_array(), *symbols = json_array();
  EACH (entry, fatbin->entries)
    json_array_append_new(archs, json_string(arch_text(arena, entry->kind, entry->arch)));
  EACH (symbol, fatbin_symbols(arena, fatbin))
    json_array_append_new(symbols,
                          json_pack("{sososssssI}", "name", text(arena, symbol->name), "demangled",
                                    text(arena, symbol_demangle(arena, symbol->name)), "kind",
                                    symbol_kind_name(symbol->kind), "linkage",
                                    linkages[symbol->linkage], "size", (json_int_t)symbol->size));
  return json_pack("{sosIssso}", "architectures", archs, "size", (json_int_t)fatbin->bytes.size,
                   "hash", hash_text(arena, fatbin_hash(fatbin)), "symbols", symbols);
}

static json_t *describe_module(struct arena *arena, const struct module *module) {

  json_t *result =
      json_pack("{sosososb}", "id", text(arena, module->id), "source",
                text(arena, module_source(arena, module->id)), "file", text(arena, module->file),
                "stateful", (module_flags(module) & RDCLINK_MODULE_STATEFUL) != 0);
  json_object_update_new(result, describe_code(arena, &module->fatbin));
  return result;
}

static json_t *describe_table(struct arena *arena, const struct table *table) {
  json_t *libraries = json_array();
  EACH (library, table->libraries) json_array_append_new(libraries, text(arena, library->name));
  return json_pack("{sIsososbsbsbsoso}", "version", (json_int_t)table->version, "name",
                   text(arena, table->name), "group", text(arena, table->group), "separate",
                   (table->header.flags & RDCLINK_TABLE_SEPARATE) != 0, "has_image",
                   table->has_image, "lto", image_has_lto(table), "libraries", libraries, "dropped",
                   texts(arena, table->dropped));
}

static json_t *describe_subject(struct arena *arena, const struct subject *subject) {
  json_t *modules = json_array(), *linked = json_array(), *tables = json_array(),
         *needs = json_array();
  EACH (module, subject->modules) json_array_append_new(modules, describe_module(arena, *module));
  EACH (fatbin, subject->linked_code) json_array_append_new(linked, describe_code(arena, fatbin));
  if (subject->library) {
    EACH (table, subject->library->tables)
      json_array_append_new(tables, describe_table(arena, table));
    EACH (need, subject->library->needs)
      if (library_involves_rdc(*need)) json_array_append_new(needs, text(arena, (*need)->path));
  }
  return json_pack("{sosssbsososososo}", "path", text(arena, subject->path), "kind", subject->kind,
                   "named", subject->named, "modules", modules, "linked_code", linked, "covers",
                   texts(arena, subject->covered), "tables", tables, "dependencies", needs);
}

void inspect_json(struct arena *arena, const struct survey *survey) {
  json_t *files = json_array();
  EACH (subject, survey->subjects) json_array_append_new(files, describe_subject(arena, subject));
  json_t *report = json_pack("{siso}", "version", 1, "files", files);
  json_dumpf(report, stdout, JSON_INDENT(2));
  putchar('\n');
  json_decref(report);
}

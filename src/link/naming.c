/* `step<<<1, 1>>>()` hands cudart the host address of `step`, and only the cudart of the library
 * that defines `step` knows that address. So a binary needs the shared cudart if its host code
 * names a kernel or variable of a library, even if its device code needs nothing. */
#include "link/naming.h"

#include "base/file.h"
#include "format/ar.h"
#include "plan/rules.h"

static void add_imports(struct arena *arena, const struct elf_file *file, string_list *names) {
  EACH (symbol, elf_file_host_symbols(arena, file))
    if (symbol->section == SHN_UNDEF && *symbol->name) PUSH(arena, *names, symbol->name);
}

/* Archives without RDC are not among the objects. Every member counts, since the host linker has
 * not chosen yet. */
string_list host_imports_of(struct arena *arena, const struct inputs *inputs,
                            const struct library *library) {
  string_list names = {0};
  if (library) {
    add_imports(arena, &library->elf, &names);
    return names;
  }
  EACH (unit, inputs->objects) add_imports(arena, &unit->elf, &names);
  EACH (file, inputs->files) {
    struct bytes contents;
    unit_list members = {0};
    if (!file_map(arena, *file, &contents) && ar_is(contents))
      units_of_file(arena, *file, &members);
    EACH (unit, members) add_imports(arena, &unit->elf, &names);
  }
  return names;
}

static bool is_in_a_table(const struct load_graph *graph, uint64_t key) {
  EACH_ENTRY (entry, &graph->symbols, key)
    if (entry->place.node->ordinal &&
        (SYMBOL_IS(entry->place, KERNEL) || SYMBOL_IS(entry->place, DATA)))
      return true;
  return false;
}

static bool is_complete(const struct node *node) {
  if (node_has_v2_flag(node, RDCLINK_TABLE_UNFOLDED)) return true;
  if (!node->table->image || node_has_v2_flag(node, RDCLINK_TABLE_PLUGIN)) return false;
  return !(node_image(node)->flags & RDCLINK_IMAGE_PRUNED);
}

/* The table of LTO IR lists no symbols, but an image that has dropped nothing does. */
static bool may_be_in_image(struct arena *arena, const struct node *node,
                            const struct map *imports) {
  const struct library *library = node->object;
  struct code code;
  if (!is_complete(node)) return true;
  if (code_read(arena, &library->tables.items[0].image, &code)) return true;
  EACH (symbol, code.symbols)
    if (symbol->kind != SYMBOL_FUNCTION && map_get(imports, symbol->name)) return true;
  return false;
}

bool host_code_names_libraries(struct arena *arena, const struct inputs *inputs,
                               const struct load_graph *graph) {
  struct map imports = {0};
  EACH (name, host_imports_of(arena, inputs, NULL)) {
    if (!map_add(arena, &imports, *name, *name)) continue;
    const uint64_t key = rdclink_key(*name);
    if (is_in_a_table(graph, key) || is_in_a_table(graph, KEY_OF_WEAK(key))) return true;
  }
  EACH (node, graph->opaque)
    if ((*node)->ordinal && may_be_in_image(arena, *node, &imports)) return true;
  return false;
}

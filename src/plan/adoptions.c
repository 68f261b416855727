/* A library that has device code and no device link leaves its registration functions undefined.
 * Each binary that rdclink links against it defines them, and so offers to adopt its modules. But
 * the loader takes the first definition that the library can see. That may be another plugin's, or
 * that of a "final" library which holds nothing but a device link by nvcc:
 *
 *   program -> libcore_final.so -> libcore.so <- plugin
 *
 * The modules then never arrive in the plugin, and its copies of their variables must not be used.
 */
#include "plan/adoptions.h"

#include <stdio.h>

static enum adoption adoption_of(const struct load_graph *graph, struct place module,
                                 export_test *exports) {
  const char *file = table_part(module.node->table, place_module(module)->library);
  const struct node *library = graph_find(graph, file);
  enum adoption adoption = ADOPTED_HERE;
  char *name;
  if (asprintf(&name, "__cudaRegisterLinkedBinary%s", place_name(module)) < 0) out_of_memory();
  for (size_t i = 0; library && !adoption && i < module.node->ordinal; i++) {
    const struct node *other = graph->nodes.items[i];
    if ((other->is_global || node_reaches(other->root, library)) && exports(other, name))
      adoption = other->table ? ADOPTED_BY_OTHER : ADOPTED_BY_NVCC;
  }
  free(name);
  return adoption;
}

/* All the modules of a library go one way, and to ask reads every host symbol. */
static void settle_adoptions(const struct load_graph *graph, struct node *node,
                             export_test *exports) {
  struct index first_of_library = {0};
  node->adoptions = zeroed(node->table->modules.count, sizeof *node->adoptions);
  EACH_MODULE (module, node) {
    if (!MODULE_IS(module, ADOPTED)) continue;
    const uint64_t key = rdclink_key(table_part(node->table, place_module(module)->library));
    const struct index_entry *first = index_first(&first_of_library, key);
    node->adoptions[module.module] =
        first ? node->adoptions[first->place.module] : adoption_of(graph, module, exports);
    if (!first) index_add(&first_of_library, key, module);
    /* Such a library calls cudart itself, so a late link cannot have its modules. */
    if (node->adoptions[module.module] == ADOPTED_HERE) node->can_bind = false;
  }
  index_free(&first_of_library);
}

void adoptions_settle(struct load_graph *graph, size_t first, export_test *exports) {
  for (size_t i = first; i < graph->nodes.count; i++)
    if (node_has_flag(graph->nodes.items[i], RDCLINK_TABLE_FOREIGN))
      settle_adoptions(graph, graph->nodes.items[i], exports);
}

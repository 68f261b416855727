/* The graph is drawn anew when a library is closed, or a binary with a newer planner arrives. The
 * links that exist must be in it. Say libcounter.so and libleft.so have the same pointer in their
 * states: they are members of one link. Its list of sources tells which modules it holds. */
#include "runtime/core/recall.h"

#include "runtime/core/object.h"

static void index_fatbins(const struct load_graph *graph, struct index *by_fatbin) {
  EACH (node, graph->nodes)
    if ((*node)->table)
      EACH_MODULE (module, *node)
        index_add(by_fatbin, (uintptr_t)state_of(*node)->fatbin(module.module), module);
}

/* A link whose contents are not all known cannot grow. */
static void recall_modules(const struct load_graph *graph, struct planned_link *planned,
                           struct index *by_fatbin) {
  const struct rdclink_link *link = planned->real;
  planned->is_fixed = link->holder;
  if (planned->is_fixed) return;
  planned->is_open = link->flags & RDCLINK_LINK_OPEN;
  if (!by_fatbin->entries.count) index_fatbins(graph, by_fatbin);
  for (size_t i = 0; i < link->source_count; i++) {
    const struct index_entry *entry = index_first(by_fatbin, (uintptr_t)link->wrapper.sources[i]);
    if (entry) APPEND(planned->modules, entry->place);
    planned->is_fixed |= !entry;
  }
}

void recall_links(struct load_graph *graph, size_t first) {
  struct index by_link = {0}, by_fatbin = {0};
  for (size_t i = first; i < graph->nodes.count; i++) {
    struct node *node = graph->nodes.items[i];
    struct rdclink_late *late = node->table ? state_of(node)->late : NULL;
    struct rdclink_link *link = node->table ? state_of(node)->link : NULL;
    void *real = late ? (void *)late : link;
    if (!real) continue;
    const struct index_entry *known = index_first(&by_link, (uintptr_t)real);
    struct planned_link *planned = known ? known->place.node->link : zeroed(1, sizeof *planned);
    graph_place(graph, node, planned);
    if (link && link->holder == node->table) planned->holder = node;
    if (known) continue;
    index_add(&by_link, (uintptr_t)real, place_of_node(node));
    planned->real = real;
    planned->is_late = late != NULL;
    planned->is_successor = late && rdclink_succession_of(late);
    if (!late) recall_modules(graph, planned, &by_fatbin);
  }
  index_free(&by_link);
  index_free(&by_fatbin);
}

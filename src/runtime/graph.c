/* Who depends on whom. DT_NEEDED gives most edges, and the tables add the rest. */
#include <stdlib.h>
#include <string.h>

#include "runtime/process.h"

const struct rdclink_image *node_image(const struct node *node) {
  return node->table ? table_part(node->table, node->table->image) : NULL;
}

const char *node_name(const struct node *node) {
  if (node->marks & MARK_PROGRAM) return "the program";
  return name_of_file(node->path);
}

static struct node **name_slot(const struct process *process, uint64_t name) {
  for (size_t i = name % process->name_capacity;; i = (i + 1) % process->name_capacity) {
    const struct node *node = process->by_name[i];
    if (!node || node->names[0] == name || node->names[1] == name) return &process->by_name[i];
  }
}

struct node *process_find(const struct process *process, const char *file) {
  return *name_slot(process, name_hash(file));
}

/* As for the loader, the first object with a name wins. */
static bool index_names(struct process *process) {
  process->name_capacity = 4 * process->node_count + 1;
  process->by_name = (struct node **)calloc(process->name_capacity, sizeof(struct node *));
  if (!process->by_name) return false;
  FOR_NODES (node, process) {
    for (size_t i = 0; i < 2 && node->names[i]; i++) {
      struct node **slot = name_slot(process, node->names[i]);
      if (!*slot) *slot = node;
    }
  }
  return true;
}

const struct rdclink_library *image_record(const struct node *holder, const struct node *node,
                                           bool fresh) {
  const struct rdclink_image *image = node_image(holder);
  const struct rdclink_library *records = table_part(holder->table, image->libraries.first);
  const char *name = node->table->name ? table_part(node->table, node->table->name) : "";
  size_t low = 0;
  for (size_t high = image->libraries.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (strcmp(table_part(holder->table, records[middle].name), name) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < image->libraries.count; low++) {
    const struct rdclink_library *record = &records[low];
    if (strcmp(table_part(holder->table, record->name), name) != 0) break;
    if (!fresh) return record;
    if (!node->state->changed_library &&
        !memcmp(&record->code_hash, &node->table->code_hash, sizeof record->code_hash) &&
        (!(image->flags & RDCLINK_IMAGE_PRUNED) ||
         record->reference_hash == node->table->reference_hash))
      return record;
  }
  return NULL;
}

/* Unrelated packages may give their groups one name, so a group that matches comes first, and
 * then the one opened last. */
struct node *group_of(const struct process *process, const struct node *member, bool fresh) {
  const char *name = name_of_file(table_part(member->table, member->table->group));
  struct node *found = NULL;
  FOR_NODES (node, process) {
    if (!node->table || !(node->table->flags & RDCLINK_TABLE_GROUP) ||
        strcmp(name_of_file(node->path), name) != 0)
      continue;
    if (image_record(node, member, true)) return node;
    if (!fresh) found = node;
  }
  return found;
}

static bool add_edge(struct process *process, struct node *user, struct node *dependency,
                     bool inferred) {
  if (!user || !dependency) return true;
  if (process->edge_count == process->edge_capacity) {
    const size_t capacity = 2 * process->edge_capacity + 16;
    struct edge *edges = realloc(process->edges, capacity * sizeof *edges);
    if (!edges) return false;
    process->edges = edges;
    process->edge_capacity = capacity;
  }
  process->edges[process->edge_count++] = (struct edge){user, dependency, 0, inferred};
  return true;
}

static bool add_table_edges(struct process *process, struct node *node) {
  const struct rdclink_table *table = node->table;
  bool added = true;
  if (table->group) {
    struct node *group = group_of(process, node, false);
    added &= add_edge(process, node, group, false) && add_edge(process, group, node, true);
  }
  const struct rdclink_image *image = node_image(node);
  for (uint32_t i = 0; image && i < image->libraries.count; i++) {
    const struct rdclink_library *records = table_part(table, image->libraries.first);
    const char *file = table_part(table, records[i].file);
    if (file) added &= add_edge(process, node, process_find(process, file), true);
  }
  /* The variables of a library without a table live with whoever adopted it. */
  for (uint32_t i = 0; (table->flags & RDCLINK_TABLE_FOREIGN) && i < table->modules.count; i++) {
    const struct rdclink_module *modules = table_part(table, table->modules.first);
    if ((modules[i].flags & RDCLINK_MODULE_ADOPTED) && (modules[i].flags & RDCLINK_MODULE_STATEFUL))
      added &= add_edge(process, process_find(process, table_part(table, modules[i].library)), node,
                        true);
  }
  return added;
}

/* Whether device code can depend on anything along this edge of the host code. */
static bool edge_matters(const struct edge *edge) {
  const struct rdclink_table *user = edge->user->table, *dependency = edge->dependency->table;
  if (dependency && (dependency->flags & RDCLINK_TABLE_SEPARATE)) return false;
  const struct rdclink_image *image = node_image(edge->user);
  return !image || image->libraries.count || (user->flags & RDCLINK_TABLE_FOREIGN);
}

bool process_read(struct process *process) {
  if (!process_scan(process) || !index_names(process)) return false;
  struct edge *edges = process->edges;
  for (size_t i = 0; i < process->edge_count; i++)
    edges[i].dependency = *name_slot(process, edges[i].name);
  process_spread(process, MARK_PERMANENT, TO_DEPENDENCIES);
  for (size_t i = 0; i < process->edge_count; i++)
    if (edges[i].dependency && !edge_matters(&edges[i])) edges[i].dependency = NULL;
  FOR_NODES (node, process)
    if (node->table && !add_table_edges(process, node)) return false;
  return true;
}

/* The loader lists users before their dependencies, so sweeping that way mostly takes one pass. */
void process_spread(struct process *process, enum mark mark, enum direction direction) {
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = 0; i < process->edge_count; i++) {
      const bool down = direction == TO_DEPENDENCIES;
      const struct edge *edge = &process->edges[down ? i : process->edge_count - 1 - i];
      if (!edge->dependency) continue;
      const struct rdclink_state *state = edge->dependency->state;
      if (edge->inferred && state && (state->status & RDCLINK_REFUSED)) continue;
      const struct node *from = down ? edge->user : edge->dependency;
      struct node *to = down ? edge->dependency : edge->user;
      if (!(from->marks & mark) || (to->marks & mark)) continue;
      to->marks |= mark;
      grew = true;
    }
  }
}

void process_unmark(struct process *process, unsigned marks) {
  FOR_NODES (node, process) node->marks &= ~marks;
}

void process_reach(struct process *process, struct node *start, enum direction direction) {
  process_unmark(process, MARK_SCRATCH);
  start->marks |= MARK_SCRATCH;
  process_spread(process, MARK_SCRATCH, direction);
}

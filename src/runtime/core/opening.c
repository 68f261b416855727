/* Two kinds of library are opened here, since DT_NEEDED does not bring them.
 *
 * The library of a group is made from its finished members, so they cannot be linked against it.
 * And if only device code calls libmath.so, --as-needed drops it, unless rdclink ran the host link
 * itself. A table names both kinds. What is opened may plan in turn, so the lock is given up. */
#include "runtime/core/opening.h"

#include <stdio.h>

#include "plan/coverage.h"
#include "runtime/core/loader.h"
#include "runtime/core/process.h"
#include "runtime/core/survey.h"

static bool open_in_folder(const char *neighbour, const char *relative) {
  char *path;
  const int folder_length = (int)(name_of_file(neighbour) - neighbour);
  if (asprintf(&path, "%.*s%s", folder_length, neighbour, relative) < 0) return false;
  const bool opened = loader_open(path, RTLD_NOW | RTLD_NODELETE);
  free(path);
  return opened;
}

static bool lacks_group(const struct load_graph *graph, const struct node *node) {
  if (!node->table->group || (state_of(node)->life & RDCLINK_GROUP_SOUGHT)) return false;
  state_of(node)->life |= RDCLINK_GROUP_SOUGHT;
  EACH (holder, graph->lasting_holders)
    if (!(*holder)->is_program && coverage_includes(*holder, node)) return false;
  return true;
}

/* Where the build put it, beside the member as it is installed, or on the loader's path. */
static void open_group(struct rdclink_process *process, const struct node *node,
                       struct deferred *deferred) {
  const struct rdclink_state *state = state_of(node);
  const char *path = loaded_of(node)->object.path;
  const char *group = table_part(node->table, node->table->group), *file = name_of_file(group);
  process_unlock(process);
  char *member = realpath(*path ? path : "/proc/self/exe", NULL);
  const bool is_near = member && (open_in_folder(member, group) || open_in_folder(member, file));
  if (!is_near && !state->open(file, RTLD_NOW | RTLD_NODELETE))
    deferred_say(deferred, SAY_STALE,
                 "cannot open %s, the group of %s, so the driver links it at each start: put the "
                 "group beside it",
                 file, member ? member : path);
  free(member);
  process_lock(process);
}

/* Under its old name, or as a dependency with the same device code. */
static bool is_loaded(const struct load_graph *graph, const struct node *user,
                      const struct rdclink_wanted *wanted) {
  EACH_ENTRY (entry, &graph->identities, wanted->identity.code.low)
    if (node_reaches(user, entry->place.node)) return true;
  return graph_find(graph, table_part(user->table, wanted->file));
}

static bool open_dropped(struct rdclink_process *process, const struct load_graph *graph,
                         const struct node *node) {
  struct rdclink_state *state = state_of(node);
  if (atomic_fetch_or(&state->status, RDCLINK_WANTS_SOUGHT) & RDCLINK_WANTS_SOUGHT) return false;
  const struct rdclink_wanted *wanted = table_part(node->table, node->v2->wanted.first);
  ARRAY(const char *) files = {0};
  for (uint32_t i = 0; i < node->v2->wanted.count; i++)
    if (!is_loaded(graph, node, &wanted[i])) APPEND(files, table_part(node->table, wanted[i].file));
  if (!files.count) return false;
  /* The node gains edges, so the graph is drawn again, both meanwhile and afterwards. */
  process->changes++;
  process_unlock(process);
  EACH (file, files) state->open(*file, RTLD_LAZY | RTLD_NODELETE);
  process_lock(process);
  process->changes++;
  RELEASE(files);
  return true;
}

bool open_what_is_missing(struct rdclink_process *process, const struct load_graph *graph,
                          struct deferred *deferred) {
  EACH (node, graph->unplaced) {
    if (open_dropped(process, graph, *node)) return true;
    if (!lacks_group(graph, *node)) continue;
    open_group(process, *node, deferred);
    return true;
  }
  return false;
}

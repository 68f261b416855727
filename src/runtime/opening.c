/* Two kinds of library are opened here, since DT_NEEDED does not bring them. A group's is made from
 * its finished members, so they cannot be linked against it. And --as-needed drops a dependency
 * that only device code uses. */
#include <stdio.h>
#include <string.h>

#include "plan/images.h"
#include "runtime/runtime.h"

static bool open_in_folder(const char *neighbour, const char *relative) {
  char *path;
  const int folder_length = (int)(name_of_file(neighbour) - neighbour);
  if (asprintf(&path, "%.*s%s", folder_length, neighbour, relative) < 0) return false;
  const bool opened = system_open(path, RTLD_NOW | RTLD_NODELETE);
  free(path);
  return opened;
}

/* Where the build put it, beside the member as it is installed, or on the loader's path. */
static void open_group(const struct rdclink_state_v2 *opener, const char *path, const char *group) {
  const char *file = name_of_file(group);
  char *member = realpath(*path ? path : "/proc/self/exe", NULL);
  if (!(member && (open_in_folder(member, group) || open_in_folder(member, file))) &&
      !opener->open(file, RTLD_NOW | RTLD_NODELETE))
    message_stale("cannot open %s, the group of %s, so the driver links it at each start: put the "
                  "group beside it",
                  file, member ? member : path);
  free(member);
}

static bool lacks_group(const struct load_graph *graph, const struct node *node) {
  struct rdclink_state *state = loaded_of(node)->state;
  if (!node->table->group || (state->status & RDCLINK_GROUP_SOUGHT)) return false;
  state->status |= RDCLINK_GROUP_SOUGHT;
  EACH (holder, graph->open_holders)
    if (!(*holder)->is_program && image_covers(*holder, node)) return false;
  return true;
}

static const char *dropped_library(const struct load_graph *graph, const struct node *node,
                                   uint32_t index) {
  const struct rdclink_wanted *wanted =
      (const struct rdclink_wanted *)table_part(node->table, node->v2->wanted.first) + index;
  return wanted_node(graph, node, wanted) ? NULL : table_part(node->table, wanted->file);
}

/* What is opened plans by itself, so the graph is gone afterwards. */
static bool open_dropped(struct rdclink_process *process, const struct load_graph *graph,
                         const struct node *node) {
  struct rdclink_state_v2 *state = loaded_of(node)->v2;
  if (!state || (atomic_fetch_or(&state->status, RDCLINK_WANTS_SOUGHT) & RDCLINK_WANTS_SOUGHT))
    return false;
  ARRAY(const char *) files = {0};
  for (uint32_t i = 0; i < node->v2->wanted.count; i++)
    if (dropped_library(graph, node, i)) APPEND(files, dropped_library(graph, node, i));
  if (!files.count) return false;
  process->changes++;
  process_unlock(process);
  EACH (file, files) state->open(*file, RTLD_LAZY | RTLD_NODELETE);
  process_lock(process);
  process->changes++;
  RELEASE(files);
  return true;
}

bool open_what_is_missing(struct rdclink_process *process, const struct load_graph *graph) {
  EACH (each, graph->unplaced) {
    const struct node *node = *each;
    if (open_dropped(process, graph, node)) return true;
    if (!lacks_group(graph, node)) continue;
    const struct rdclink_state_v2 *opener = survey_agent(graph, node);
    const char *path = loaded_of(node)->object.path,
               *group = table_part(node->table, node->table->group);
    process_unlock(process);
    open_group(opener, path, group);
    process_lock(process);
    return true;
  }
  return false;
}

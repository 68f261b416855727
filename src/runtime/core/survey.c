/* Describes the process to the planner: a node for each file in the loader's list, with its table,
 * and an edge for each DT_NEEDED. When the first library of a dlopen starts, all are in that list,
 * so one plan serves them all.
 *
 * Only the binary that plans has a graph. It keeps that while files are only added, so the 300th
 * dlopen reads only the new ones. After any other change it draws the graph again. */
#include "runtime/core/survey.h"

#include <string.h>

#include "plan/adoptions.h"
#include "runtime/core/outdated.h"
#include "runtime/core/process.h"
#include "runtime/core/recall.h"

/* How glibc's link_map goes on. Its list of names is the only record of which file a DT_NEEDED came
 * to, when that is a symbolic link or one of two files with one name. */
struct private_link_map {
  struct link_map map;
  const struct link_map *real;
  long name_space;
  const struct map_name {
    const char *name;
    const struct map_name *next;
  } * names;
};

static struct {
  struct load_graph graph;
  size_t objects;
  unsigned long long unloads;
  uint32_t changes; /* the process's count, when the graph was last right */
  const struct link_map *last_map;
  bool is_incomplete; /* a binary was not yet relocated */
} kept;

void survey_forget(void) {
  EACH (node, kept.graph.nodes) free((*node)->subject);
  graph_free(&kept.graph);
  memset(&kept, 0, sizeof kept);
}

struct listing {
  size_t seen;
  ARRAY(struct loaded) news;
  outdated_links outdated;
};

static const struct link_map *first_map(const struct object *program) {
  for (const Elf64_Dyn *entry = program->dynamic; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
      return ((const struct r_debug *)entry->d_un.d_ptr)->r_map;
  return NULL;
}

static int list_object(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct listing *listing = data;
  if (!listing->seen && info->dlpi_subs != kept.unloads) survey_forget();
  kept.unloads = info->dlpi_subs;
  if (listing->seen++ < kept.objects) return 0;
  const struct object object = object_describe(info);
  const struct link_map *next = kept.last_map ? kept.last_map->l_next : NULL;
  const struct link_map *map = listing->seen == 1 ? first_map(&object) : next;
  kept.last_map = map && map->l_name == info->dlpi_name ? map : NULL;
  APPEND(listing->news, (struct loaded){.object = object, .map = kept.last_map});
  outdated_list_links(&object, &listing->outdated);
  return 0;
}

static const struct map_name *names_of(const struct node *node) {
  const struct private_link_map *map = (const void *)loaded_of(node)->map;
  return map && map->real == &map->map ? map->names : NULL;
}

static struct node *add_node(const struct loaded *loaded) {
  struct node *node = graph_add(&kept.graph);
  node->subject = memcpy(zeroed(1, sizeof *loaded), loaded, sizeof *loaded);
  node->object = loaded->object.space.segments;
  node->is_program = node->object == kept.graph.nodes.items[0]->object;
  node->name = node->is_program ? "the program" : name_of_file(loaded->object.path);
  return node;
}

static void read_state(struct rdclink_process *process, struct node *node,
                       const struct table_search *search) {
  if (!search->table) {
    node->unreadable = search->newer_part
                           ? "is from a newer rdclink\n  hint: rebuild its users with that release"
                           : "is damaged\n  hint: install it again";
    return;
  }
  struct rdclink_state *state = state_of(node) = object_state(&loaded_of(node)->object, search);
  kept.is_incomplete |= !state;
  if (!state) return;
  node->table = search->table;
  node->v2 = (const struct rdclink_table_v2 *)node->table;
  node->cudart = (const void *)(uintptr_t)state->cudart;
  node->changed_library = state->changed_library;
  node->hosts = (const void *const *)distance_follow(&node->v2->hosts);
  node->can_bind = state->can_bind();
  node->standing = state->life & RDCLINK_REFUSED ? STANDING_REFUSED : STANDING_FREE;
  if (state->status & RDCLINK_WAITING) node->standing = STANDING_WAITING;
  node->is_barred = state->status & RDCLINK_BARRED;
  if (rdclink_state_is_full(state)) {
    node->circle = state->successor;
    node->placed_at = state->placed_at;
    node->global_since = state->global_since;
  }
  if (!state->process) process->users++;
  state->process = process;
  state->status |= RDCLINK_VERIFIED;
}

static void add_object(struct rdclink_process *process, const struct loaded *loaded,
                       outdated_links outdated) {
  struct node *node = add_node(loaded);
  graph_name(&kept.graph, node, loaded->object.path);
  graph_name(&kept.graph, node, object_soname(&loaded->object));
  for (const struct map_name *name = names_of(node); name; name = name->next)
    graph_name(&kept.graph, node, name->name);
  struct table_search search = {0};
  for (size_t i = 0; table_search_next(&loaded->object.space, &search); i++) {
    if (i) node = add_node(loaded);
    node->is_outdated = outdated_check(&loaded->object, &search, outdated);
    if (!node->is_outdated) read_state(process, node, &search);
  }
}

/* An object can gain a name after it was listed. A name with $ORIGIN is kept expanded. */
static struct node *find_needed(const char *name) {
  struct node *found = graph_find(&kept.graph, name), *alike = NULL;
  if (found) return found;
  EACH (node, kept.graph.nodes) {
    for (const struct map_name *other = names_of(*node); other; other = other->next)
      if (!strcmp(other->name, name)) return *node;
    if (!alike && !strcmp((*node)->name, name_of_file(name))) alike = *node;
  }
  return alike;
}

static void add_needs(struct node *node) {
  const struct object *object = &loaded_of(node)->object;
  for (const Elf64_Dyn *entry = object->dynamic; entry->d_tag != DT_NULL; entry++) {
    struct node *need =
        entry->d_tag == DT_NEEDED ? find_needed(object->strings + entry->d_un.d_val) : NULL;
    if (need) APPEND(node->needs, need);
  }
  for (uint32_t i = 0; node->v2 && i < node->v2->wanted.count; i++) {
    const struct rdclink_wanted *wanted = table_part(node->table, node->v2->wanted.first);
    struct node *need = graph_find(&kept.graph, table_part(node->table, wanted[i].file));
    if (need) APPEND(node->needs, need);
  }
}

static bool exports_name(const struct node *node, const char *name) {
  const struct object *object = &loaded_of(node)->object;
  const Elf64_Sym *symbols;
  for (size_t i = object_symbols(object, &symbols); i-- > 1;)
    if (symbols[i].st_shndx != SHN_UNDEF && !strcmp(object->strings + symbols[i].st_name, name))
      return true;
  return false;
}

struct load_graph *survey_process(struct rdclink_process *process) {
  struct load_graph *graph = &kept.graph;
  struct listing listing = {0};
  if (kept.is_incomplete || kept.changes != process->changes) survey_forget();
  dl_iterate_phdr(list_object, &listing);
  const size_t first = graph->nodes.count;
  kept.objects = listing.seen;
  kept.changes = process->changes;
  EACH (loaded, listing.news) add_object(process, loaded, listing.outdated);
  RELEASE(listing.news);
  RELEASE(listing.outdated);
  for (size_t i = first; i < graph->nodes.count; i++) add_needs(graph->nodes.items[i]);
  recall_links(graph, first);
  graph_complete(graph);
  for (size_t i = first; i < graph->nodes.count; i++) {
    struct node *node = graph->nodes.items[i];
    node->is_global = node->root->is_program;
    if (node->table && node_may_yield(graph, node)) state_of(node)->status |= RDCLINK_MAY_YIELD;
  }
  adoptions_settle(graph, first, exports_name);
  return graph;
}

uint32_t survey_clock(void) {
  uint32_t last = 0;
  EACH (node, kept.graph.nodes) {
    if ((*node)->placed_at > last) last = (*node)->placed_at;
    if ((*node)->global_since > last) last = (*node)->global_since;
  }
  return last + 1;
}

/* To a thread that comes meanwhile, the count says that the graph is out of date. */
uint32_t survey_pause(struct rdclink_process *process) {
  const uint32_t pause = ++process->changes;
  process_unlock(process);
  return pause;
}

bool survey_resume(struct rdclink_process *process, uint32_t pause) {
  process_lock(process);
  const bool was_drawn_again = !kept.objects || kept.changes != pause - 1;
  if (process->changes != pause || was_drawn_again) return false;
  kept.changes = pause;
  return true;
}

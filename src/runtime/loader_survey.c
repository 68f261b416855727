/* Draws the planner's graph from the loader's list. Only the binary that plans has a graph. It
 * keeps it while objects are only added, and can always draw it again from the tables and states.
 */
#include <string.h>

#include "plan/images.h"
#include "runtime/runtime.h"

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
  uint32_t changes;
  const struct link_map *last_map;
  bool is_brief; /* others may change what it shows, unseen */
} kept;

void survey_forget(void) {
  EACH (node, kept.graph.nodes) free((*node)->subject);
  graph_free(&kept.graph);
  memset(&kept, 0, sizeof kept);
}

struct listing {
  size_t seen;
  ARRAY(struct loaded) news;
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
  const struct link_map *map = listing->seen == 1 ? first_map(&object)
                               : kept.last_map    ? kept.last_map->l_next
                                                  : NULL;
  kept.last_map = map && map->l_name == info->dlpi_name ? map : NULL;
  APPEND(listing->news, (struct loaded){.object = object, .map = kept.last_map});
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
  node->is_program = !node->ordinal || node->object == kept.graph.nodes.items[0]->object;
  node->name = node->is_program ? "the program" : name_of_file(loaded->object.path);
  return node;
}

static void read_state(struct rdclink_process *process, struct node *node,
                       const struct table_search *search) {
  struct loaded *loaded = loaded_of(node);
  if (!search->table)
    node->unreadable = search->newer_part
                           ? "is from a newer rdclink. Rebuild its users with that release"
                           : "is damaged. Install it again";
  loaded->state = search->table ? object_state(&loaded->object, search) : NULL;
  kept.is_brief |= search->table && (!loaded->state || search->version == 1);
  if (!loaded->state) return;
  node->table = search->table;
  node->cudart = (const void *)(uintptr_t)loaded->state->cudart;
  node->changed_library = loaded->state->changed_library;
  node->standing = loaded->state->status & RDCLINK_REFUSED ? STANDING_REFUSED : STANDING_FREE;
  if (search->version == 1) return;
  loaded->v2 = (struct rdclink_state_v2 *)loaded->state;
  node->v2 = (const struct rdclink_table_v2 *)node->table;
  node->hosts = (const void *const *)distance_follow(&node->v2->hosts);
  node->can_bind = loaded->v2->can_bind();
  if (loaded->v2->status & RDCLINK_WAITING) node->standing = STANDING_WAITING;
  if (!loaded->v2->process) process->users++;
  loaded->v2->process = process;
  loaded->v2->status |= RDCLINK_VERIFIED;
  object_show_to_version_1(&loaded->object, search);
}

static void add_object(struct rdclink_process *process, const struct loaded *loaded) {
  struct node *node = add_node(loaded);
  graph_name(&kept.graph, node, loaded->object.path);
  graph_name(&kept.graph, node, object_soname(&loaded->object));
  for (const struct map_name *name = names_of(node); name; name = name->next)
    graph_name(&kept.graph, node, name->name);
  struct table_search search = {0};
  for (size_t i = 0; table_search_next(&loaded->object.space, &search); i++)
    read_state(process, i ? add_node(loaded) : node, &search);
}

/* An object can gain a name after it was listed. A name with $ORIGIN is kept expanded. */
static struct node *find_needed(const char *name) {
  struct node *found = graph_find(&kept.graph, name), *alike = NULL;
  EACH (node, kept.graph.nodes) {
    if (found) return found;
    for (const struct map_name *other = names_of(*node); other; other = other->next)
      if (!strcmp(other->name, name)) found = *node;
    if (!alike && !strcmp((*node)->name, name_of_file(name))) alike = *node;
  }
  return found ? found : alike;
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

static bool driver_has_started(void) {
  enum { CUDA_ERROR_NOT_INITIALIZED = 3 };
  static int (*get_context)(void **);
  static bool started;
  if (started || !survey_has_driver()) return started;
  if (!get_context) {
    void *driver = system_open("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    get_context =
        driver ? (int (*)(void **))(uintptr_t)system_symbol(driver, "cuCtxGetCurrent") : NULL;
  }
  void *context;
  started = !get_context || get_context(&context) != CUDA_ERROR_NOT_INITIALIZED;
  return started;
}

bool survey_has_driver(void) { return graph_find(&kept.graph, "libcuda.so.1"); }

static bool driver_loads_lazily(void) {
  enum { LAZY = 2 };
  int mode = 0;
  void *driver = system_open("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  int (*get_mode)(int *) =
      driver ? (int (*)(int *))(uintptr_t)system_symbol(driver, "cuModuleGetLoadingMode") : NULL;
  return get_mode && !get_mode(&mode) && mode == LAZY;
}

/* Whether every use of the image would have passed through a stand-in of one of its members. */
static bool uses_are_noted(const struct planned_link *link) {
  EACH (member, link->members)
    if (!(*member)->can_bind) return false;
  return !rdclink_own_state.process->has_stray_uses && driver_loads_lazily();
}

static bool is_in_use(const struct planned_link *link) {
  const struct rdclink_link *real = link->real;
  if (real->lasting || !kept.graph.launches_possible) return real->lasting;
  return link_in_use(real) || (real->holder && real->handle && !uses_are_noted(link));
}

static bool has_become_global(const struct node *node) {
  return system_is_global(&loaded_of(node)->object);
}

static void recall_modules(struct planned_link *planned, struct index *by_fatbin) {
  const struct rdclink_link_v2 *link = link_as_v2(planned->real);
  planned->is_fixed = !link || link->base.holder;
  if (planned->is_fixed) return;
  planned->is_open = link->flags & RDCLINK_LINK_OPEN;
  for (size_t i = 0, count = by_fatbin->entries.count ? 0 : kept.graph.nodes.count; i < count; i++)
    if (kept.graph.nodes.items[i]->table)
      EACH_MODULE (module, kept.graph.nodes.items[i])
        index_add(by_fatbin, (uintptr_t)loaded_of(module.node)->state->fatbin(module.module),
                  module);
  for (size_t i = 0; i < link->source_count; i++) {
    const struct index_entry *entry =
        index_first(by_fatbin, (uintptr_t)link->base.wrapper.sources[i]);
    if (entry) APPEND(planned->modules, entry->place);
    planned->is_fixed |= !entry;
  }
}

static void recall_links(size_t first) {
  struct index by_link = {0}, by_fatbin = {0};
  for (size_t i = first; i < kept.graph.nodes.count; i++) {
    struct node *node = kept.graph.nodes.items[i];
    const struct loaded *loaded = loaded_of(node);
    struct rdclink_late *late = loaded->v2 ? loaded->v2->late : NULL;
    struct rdclink_link *link = loaded->state ? loaded->state->link : NULL;
    void *real = late ? (void *)late : link;
    if (!real) continue;
    const struct index_entry *known = index_first(&by_link, (uintptr_t)real);
    struct planned_link *planned = known ? known->place.node->link : zeroed(1, sizeof *planned);
    graph_place(&kept.graph, node, planned);
    if (link && link->holder == node->table) planned->holder = node;
    if (known) continue;
    index_add(&by_link, (uintptr_t)real, (struct place){node, WHOLE, WHOLE});
    planned->real = real;
    planned->is_late = late != NULL;
    if (late)
      planned->uses_variants = late->plan.uses_variants;
    else
      recall_modules(planned, &by_fatbin);
  }
  index_free(&by_link);
  index_free(&by_fatbin);
}

struct rdclink_state_v2 *survey_agent(const struct load_graph *graph, const struct node *node) {
  if (node->v2) return loaded_of(node)->v2;
  EACH (other, graph->nodes)
    if ((*other)->v2 && (*other)->cudart == node->cudart) return loaded_of(*other)->v2;
  return NULL;
}

/* A link of version 1 can take in binaries that were listed before. */
static bool shows_version_1(const struct listing *listing) {
  EACH (loaded, listing->news)
    for (struct table_search search = {0}; table_search_note(&loaded->object.space, &search);)
      if (search.version == 1) return true;
  return false;
}

struct load_graph *survey_process(struct rdclink_process *process, bool early) {
  struct load_graph *graph = &kept.graph;
  struct listing listing = {0};
  if (kept.is_brief || kept.changes != process->changes) survey_forget();
  dl_iterate_phdr(list_object, &listing);
  if (kept.objects && shows_version_1(&listing)) {
    survey_forget();
    listing.seen = listing.news.count = 0;
    dl_iterate_phdr(list_object, &listing);
  }
  const size_t first = graph->nodes.count;
  kept.objects = listing.seen;
  kept.changes = process->changes;
  EACH (loaded, listing.news) add_object(process, loaded);
  RELEASE(listing.news);
  for (size_t i = first; i < graph->nodes.count; i++) {
    struct node *node = graph->nodes.items[i];
    add_needs(node);
    if (node->table && !survey_agent(graph, node)) node->standing = STANDING_NONE;
  }
  recall_links(first);
  graph_complete(graph);
  for (size_t i = first; i < graph->nodes.count; i++)
    graph->nodes.items[i]->is_global = graph->nodes.items[i]->root->is_program;
  graph->is_in_use = is_in_use;
  graph->has_become_global = has_become_global;
  graph->launches_possible = !early && graph->placed && driver_has_started();
  return graph;
}

/* Describes the link to the planner, as the process that its output and its libraries would make,
 * to ask which libraries stay out of the image. */
#include "link/apart.h"

#include "inputs/supplied.h"
#include "link/lowering.h"
#include "link/lto_facts.h"
#include "link/naming.h"
#include "link/table_contents.h"
#include "link/wish.h"
#include "plan/apart.h"
#include "plan/rules.h"

/* The `subject` of a node. */
struct party {
  const struct link *link;
  const struct library *library; /* NULL for the output */
  module_list modules;
  const struct lto_facts *facts; /* NULL until they are needed */
};
#define party_of(node) ((struct party *)(node)->subject)

static const struct lto_facts *facts_of(const struct node *node) {
  struct party *party = party_of(node);
  if (!party->facts)
    party->facts = lto_facts_find(party->link->context->arena, node, party->library, party->modules,
                                  party->link->way.uses_pointers);
  return party->facts;
}

static bool seem_related(const struct node *one, const struct node *other) {
  const bool is_dependency = node_reaches(one, other) || node_reaches(other, one);
  return lto_facts_meet(facts_of(one), facts_of(other), is_dependency);
}

static module_list modules_of(struct arena *arena, node_array nodes) {
  module_list modules = {0};
  EACH (node, nodes)
    EACH (module, party_of(*node)->modules) PUSH(arena, modules, *module);
  return modules;
}

/* Their tables tell most cases with no code being read. */
static bool differ(node_array main, node_array family) {
  const struct node *first = main.items[0];
  const struct link *link = party_of(first)->link;
  struct arena *arena = link->context->arena;
  bool are_alike = true;
  EACH (node, main) are_alike &= (*node)->v2->architectures == first->v2->architectures;
  EACH (node, family) are_alike &= (*node)->v2->architectures == first->v2->architectures;
  return !are_alike && lowering_between(link, modules_of(arena, main), modules_of(arena, family));
}

static key_array host_imports(const struct node *node) {
  const struct party *party = party_of(node);
  struct arena brief = {0};
  key_array keys = {0};
  EACH (name, host_imports_of(&brief, party->link->inputs, party->library))
    APPEND(keys, rdclink_key(*name));
  arena_free(&brief);
  return keys;
}

/* The table that the output would have if no library held any of its modules. */
static const struct rdclink_table_v2 *own_table(const struct link *link, module_list *modules) {
  struct arena *arena = link->context->arena;
  struct selection selection = *link->selection;
  selection.listed = (choice_list){0};
  EACH (choice, link->selection->listed) {
    if (choice->flags == RDCLINK_MODULE_OPTIONAL) continue;
    PUSH(arena, selection.listed,
         (struct choice){choice->module, choice->flags & ~(uint32_t)RDCLINK_MODULE_OPTIONAL});
    PUSH(arena, *modules, choice->module);
  }
  struct link sketch = *link;
  sketch.selection = &selection;
  sketch.is_sketch = true;
  struct object object = object_create(arena, link->inputs->machine);
  struct table_writer table = table_contents_write(&sketch, &object);
  /* The planner takes a distance of 0 for "no code", and the host linker has not filled them in. */
  EACH (each, object.sections.items[table.section].relocations) table.bytes.data[each->offset] = 1;
  return (const void *)table.bytes.data;
}

static struct node *add_node(struct load_graph *graph, const struct rdclink_table_v2 *table,
                             struct party party) {
  struct node *node = graph_add(graph);
  node->subject = arena_copy(party.link->context->arena, &party, sizeof party);
  node->object = party.library;
  node->table = &table->base;
  node->v2 = table;
  if (node->ordinal) APPEND(graph->nodes.items[0]->needs, node);
  return node;
}

/* A library without a table passes on what it depends on. */
static void add_needs(struct arena *arena, struct node *node, const struct map *nodes) {
  EACH (need, party_of(node)->library->needs) {
    library_list found = {need, 1, 0};
    if (!map_get(nodes, (*need)->path) && (*need)->reaches_code)
      found = libraries_reach(arena, found, true);
    EACH (each, found)
      if (map_get(nodes, (*each)->path)) APPEND(node->needs, map_get(nodes, (*each)->path));
  }
}

/* Most libraries of a chain call into the one below, and so get no image. That shows without the
 * symbols of all the others being indexed. */
static bool is_surely_without_image(const struct link *link, struct node *own) {
  struct arena *arena = link->context->arena;
  if (link->context->errors || image_is_asked_for(link) || image_is_spare(link)) return false;
  import_list called = {0};
  EACH_MODULE (module, own)
    EACH_SYMBOL (each, module) {
      if (SYMBOL_IS(each, UNREFERENCED)) return false;
      if (SYMBOL_IS(each, HOOK))
        import_add(arena, &called, &(struct map){0}, place_name(each), NULL);
    }
  return imports_not_in_tables(arena, link->inputs, called, &(struct map){0}).count < called.count;
}

static void add_libraries(const struct link *link, struct load_graph *graph) {
  struct arena *arena = link->context->arena;
  struct map nodes = {0};
  EACH (code, link->inputs->code)
    if (!library_keeps_own_link(arena, code->library))
      EACH (each, code->library->tables)
        map_add(
            arena, &nodes, code->library->path,
            add_node(graph, each->v2, (struct party){link, code->library, code->modules, NULL}));
  EACH (node, graph->nodes)
    if ((*node)->ordinal) add_needs(arena, *node, &nodes);
  graph_complete(graph);
}

/* Guests would cost a library with code of its own its cudart, and the image that nvcc gives it. */
static enum hospitality hospitality_of(const struct link *link) {
  const struct role role = link->request->role;
  if (!role_needs_image(role) && !role.is_extension) return TAKES_NO_GUESTS;
  return role.is_library && link->inputs->modules.count ? TAKES_LTO_GUESTS : TAKES_ANY_GUEST;
}

/* A member that its group's image lacked would be stale. No table shows what a named archive adds
 * to a library. A cubin is for the user to load, with all that was given. */
static bool may_leave_out(const struct link *link) {
  const struct request *request = link->request;
  if (request->role.is_group || request->role.is_member || request->companions.count) return false;
  return link->selection->libraries.count && request->device.output_kind == OUTPUT_OBJECT;
}

const struct inputs *inputs_without_unrelated(const struct link *link) {
  struct arena *arena = link->context->arena;
  if (!may_leave_out(link)) return NULL;
  struct load_graph graph = {.host_imports = host_imports};
  struct party own = {.link = link};
  const struct rdclink_table_v2 *table = own_table(link, &own.modules);
  if (is_surely_without_image(link, add_node(&graph, table, own))) {
    graph_free(&graph);
    return NULL;
  }
  add_libraries(link, &graph);
  node_array apart = apart_choose(
      &graph, &(struct apart_questions){hospitality_of(link), link->way.only_by_import,
                                        link->way.uses_all_code, seem_related, differ});
  const bool names =
      link->request->role.is_library && host_code_names_libraries(arena, link->inputs, &graph);
  struct inputs *rest = apart.count || names ? arena_copy(arena, link->inputs, sizeof *rest) : NULL;
  if (rest) {
    rest->code = (__typeof__(rest->code)){0};
    rest->has_apart = apart.count;
    rest->names_libraries = names;
    EACH (code, link->inputs->code) {
      bool stays_out = false;
      EACH (node, apart) stays_out |= party_of(*node)->library == code->library;
      if (!stays_out) PUSH(arena, rest->code, *code);
    }
  }
  RELEASE(apart);
  graph_free(&graph);
  return rest;
}

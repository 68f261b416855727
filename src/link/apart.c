/* Describes the link to the planner, as the process that its output and its libraries would make,
 * to ask which libraries can stay out of the image. */
#include "link/apart.h"

#include "link/lowering.h"
#include "link/table_contents.h"
#include "plan/apart.h"

struct inquiry {
  struct apart_questions questions; /* first, so that they lead to the rest */
  const struct link *link;
};

static bool is_exported(const struct apart_questions *questions, struct place symbol) {
  const struct library_code *code = symbol.node->subject;
  return !code->library ||
         library_exports(((const struct inquiry *)questions)->link->context->arena, code->library,
                         place_name(symbol));
}

static module_list modules_of(struct arena *arena, node_array nodes) {
  module_list modules = {0};
  EACH (node, nodes)
    EACH (module, ((const struct library_code *)(*node)->subject)->modules)
      PUSH(arena, modules, *module);
  return modules;
}

static bool differ(const struct apart_questions *questions, node_array main, node_array family) {
  const struct link *link = ((const struct inquiry *)questions)->link;
  struct arena *arena = link->context->arena;
  return lowering_between(link, modules_of(arena, main), modules_of(arena, family));
}

/* The table that the output would have if no library held any of its modules. */
static const struct rdclink_table_v2 *own_table(const struct link *link, module_list *modules) {
  struct arena *arena = link->context->arena;
  struct selection selection = *link->selection;
  selection.listed = (choice_list){0};
  EACH (choice, link->selection->listed) {
    PUSH(arena, selection.listed,
         (struct choice){choice->module, choice->flags & ~(uint32_t)RDCLINK_MODULE_OPTIONAL});
    PUSH(arena, *modules, choice->module);
  }
  struct link bare = *link;
  bare.selection = &selection;
  bare.image = NULL;
  struct object object = object_create(arena, link->inputs->machine);
  struct table_writer table = table_contents_write(&bare, &object);
  /* The planner takes a distance of 0 for "no code", and the host linker has not filled them in. */
  EACH (each, object.sections.items[table.section].relocations) table.bytes.data[each->offset] = 1;
  return (const void *)table.bytes.data;
}

static void add_node(struct load_graph *graph, const struct rdclink_table_v2 *table,
                     struct library_code *code) {
  struct node *node = graph_add(graph);
  node->object = node->subject = code;
  node->table = &table->base;
  node->v2 = table;
  if (node->ordinal) APPEND(graph->nodes.items[0]->needs, node);
}

const struct inputs *inputs_without_unrelated(const struct link *link) {
  struct arena *arena = link->context->arena;
  /* LTO IR does not say what it needs. A member that its group's image lacked would be stale. */
  if (!link->selection->libraries.count || link->selection->has_lto_only) return NULL;
  if (link->request->role.is_group) return NULL;
  struct load_graph graph = {0};
  struct library_code own = {0};
  add_node(&graph, own_table(link, &own.modules), &own);
  EACH (code, link->inputs->code)
    if (code->modules.count && !library_keeps_own_link(arena, code->library))
      EACH (table, code->library->tables) add_node(&graph, table->v2, code);
  graph_complete(&graph);
  node_array apart = apart_choose(&graph, &(struct inquiry){{is_exported, differ}, link}.questions);
  struct inputs *rest = arena_copy(arena, link->inputs, sizeof *rest);
  rest->code = (__typeof__(rest->code)){0};
  rest->has_apart = true;
  EACH (code, link->inputs->code) {
    bool stays_out = false;
    EACH (node, apart) stays_out |= (*node)->subject == code;
    if (!stays_out) PUSH(arena, rest->code, *code);
  }
  RELEASE(apart);
  graph_free(&graph);
  return rest->code.count < link->inputs->code.count ? rest : NULL;
}

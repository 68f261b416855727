/* One image can harm libraries that have nothing to do with each other. Two of them may each have
 * a private __device__ int helper(), or 40 KiB of constants, or one was built for an older GPU.
 *
 * So the link asks who can stay out. Partners, and their partners in turn, form a family. The
 * family of the binary itself is in the image. Each other one joins it if it fits, and is otherwise
 * left to get a link of its own at run time. */
#include "plan/apart.h"

#include "plan/draft.h"
#include "plan/partners.h"
#include "plan/rules.h"

/* `elders` leads from each ordinal to a lower one of its family, and from the lowest to itself. */
static size_t eldest_of(const size_t *elders, size_t ordinal) {
  while (elders[ordinal] != ordinal) ordinal = elders[ordinal];
  return ordinal;
}

static void relate(size_t *elders, const struct node *one, const struct node *other) {
  const size_t a = eldest_of(elders, one->ordinal), b = eldest_of(elders, other->ordinal);
  elders[a < b ? b : a] = a < b ? a : b;
}

/* Where a name could mean either of two definitions, both stay in, and the link reports them. */
static void relate_rivals(struct load_graph *graph, const struct apart_questions *questions,
                          struct place symbol, size_t *elders) {
  const bool is_import =
      SYMBOL_IS(symbol, IMPORT) && rules_resolve(graph, symbol, symbol.node).node != symbol.node;
  const bool has_host_side =
      SYMBOL_IS(symbol, STRONG) && (SYMBOL_IS(symbol, KERNEL) || SYMBOL_IS(symbol, DATA));
  const bool is_exported = has_host_side && questions->is_exported(questions, symbol);
  if (!is_import && !is_exported) return;
  EACH_ENTRY (entry, &graph->symbols, place_symbol(symbol)->key)
    if (is_import || questions->is_exported(questions, entry->place))
      relate(elders, symbol.node, entry->place.node);
}

static size_t *find_families(struct load_graph *graph, const struct apart_questions *questions) {
  size_t *elders = zeroed(graph->nodes.count, sizeof *elders);
  EACH (node, graph->nodes) elders[(*node)->ordinal] = (*node)->ordinal;
  EACH (node, graph->nodes) {
    struct partners partners = partners_of(graph, *node);
    EACH (partner, partners.by_symbol) relate(elders, *node, *partner);
    EACH (partner, partners.by_pointer) relate(elders, *node, *partner);
    partners_free(&partners);
    EACH_MODULE (module, *node)
      EACH_SYMBOL (each, module) relate_rivals(graph, questions, each, elders);
  }
  return elders;
}

/* Adds the family's code to the image, unless it clashes with what is there and `may_stay_out`. */
static bool take_in(struct load_graph *graph, struct planned_link *image, node_array family,
                    bool may_stay_out) {
  struct draft draft = {.graph = graph, .base = image};
  EACH (node, family)
    EACH_MODULE (module, *node) draft_add(&draft, module);
  if (!may_stay_out || nodes_include(family, draft.problem.first.node))
    draft.problem.kind = FINDING_NONE;
  return draft_commit(&draft, (node_array){0});
}

node_array apart_choose(struct load_graph *graph, const struct apart_questions *questions) {
  struct planned_link *image = link_gather(graph, NULL, graph->nodes);
  size_t *elders = find_families(graph, questions);
  node_array main = {0}, family = {0}, apart = {0};
  for (size_t eldest = 0; eldest < graph->nodes.count; eldest++) {
    if (elders[eldest] != eldest) continue;
    const bool is_main = !image->modules.count;
    node_array *listed = is_main ? &main : &family;
    listed->count = 0;
    EACH (node, graph->nodes)
      if (eldest_of(elders, (*node)->ordinal) == eldest) APPEND(*listed, *node);
    const bool suits = is_main || !questions->differ(questions, main, family);
    if (!suits || !take_in(graph, image, *listed, !is_main))
      EACH (node, family) APPEND(apart, *node);
  }
  RELEASE(main);
  RELEASE(family);
  free(elders);
  return apart;
}

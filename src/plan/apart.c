/* One image can harm libraries that have nothing to do with each other. Each may have its own body
 * for one template, or 40 KiB of constants, or a function that needs 254 registers.
 *
 * So the link asks who stays out. Partners, and their partners in turn, form a family. The family
 * of the binary itself is in the image. Another one uses an image of its own if it has one. If not,
 * it is a guest in this image where that does no harm, and otherwise the driver links it. */
#include "plan/apart.h"

#include "plan/coverage.h"
#include "plan/draft.h"
#include "plan/dropped.h"
#include "plan/partners.h"
#include "plan/reach.h"
#include "plan/rules.h"

/* The arrays are by ordinal. */
struct sorting {
  struct load_graph *graph;
  const struct apart_questions *questions;
  size_t *elders; /* lead to a lower ordinal of one's family, and from the lowest to itself */
  bool *is_whole; /* all of its code counts, and not only what its own image would keep */
  bool *is_in;
  struct draft draft; /* of the first `drafted` binaries that are in and have modules */
  size_t drafted;
};

static size_t eldest_of(const size_t *elders, size_t ordinal) {
  while (elders[ordinal] != ordinal) ordinal = elders[ordinal];
  return ordinal;
}

static void relate(struct sorting *sorting, const struct node *one, const struct node *other) {
  const size_t a = eldest_of(sorting->elders, one->ordinal),
               b = eldest_of(sorting->elders, other->ordinal);
  sorting->elders[a < b ? b : a] = a < b ? a : b;
}

/* Where an import could mean either of two definitions, both stay in, and the link reports them. */
static void relate_definers(struct sorting *sorting, struct place import) {
  struct load_graph *graph = sorting->graph;
  const struct node *definer = rules_resolve(graph, import, import.node).node;
  if (definer == import.node) return;
  if (definer) relate(sorting, import.node, definer);
  EACH_ENTRY (entry, &graph->symbols, place_symbol(import)->key)
    relate(sorting, import.node, entry->place.node);
  EACH (opaque, graph->opaque)
    if (!definer && !SYMBOL_IS(import, RESERVED)) relate(sorting, import.node, *opaque);
}

/* LTO IR does not say what it needs, but an image of it shows what was enough. */
static void relate_by_imports(struct sorting *sorting, struct node *node) {
  sorting->is_whole[node->ordinal] = true;
  EACH_MODULE (module, node) {
    const struct node *holder = rules_fatbin(sorting->graph, module).node;
    if (holder && !MODULE_IS(module, DEVRT)) relate(sorting, node, holder);
    EACH_SYMBOL (each, module)
      if (SYMBOL_IS(each, IMPORT)) relate_definers(sorting, each);
  }
  const bool is_known = node_image(node) && !sorting->questions->uses_all_code;
  EACH (other, sorting->graph->nodes)
    if (node_is_opaque(node) && (!is_known || coverage_includes(node, *other)))
      relate(sorting, node, *other);
}

/* A kernel that the binary's host code does not name is dropped, with all that it needs. */
static bool launches_need_others(struct load_graph *graph, struct node *own) {
  place_array kernels = {0};
  EACH_MODULE (module, own)
    EACH_SYMBOL (each, module)
      if (SYMBOL_IS(each, KERNEL) && !SYMBOL_IS(each, IMPORT) && !SYMBOL_IS(each, UNREFERENCED))
        APPEND(kernels, each);
  struct reach reach =
      reach_of_symbols((struct scope){graph, {&own, 1, 1}, .is_closed = true}, kernels);
  bool needs = false;
  EACH (module, reach.modules)
    if (module->node != own)
      EACH_SYMBOL (each, *module) needs |= reach_includes(&reach, each);
  reach_free(&reach);
  RELEASE(kernels);
  return needs;
}

static void relate_without_imports(struct sorting *sorting, struct node *node) {
  const struct apart_questions *questions = sorting->questions;
  place_array dropped = dropped_named_by(sorting->graph, node);
  EACH (symbol, dropped) relate(sorting, node, symbol->node);
  RELEASE(dropped);
  if (questions->only_by_import) return;
  struct partners partners = partners_of(sorting->graph, node);
  EACH (partner, partners.by_variable) relate(sorting, node, *partner);
  EACH (partner, partners.by_call) relate(sorting, node, *partner);
  partners_free(&partners);
  EACH (other, sorting->graph->nodes)
    if (node_is_opaque(node) && *other != node && questions->seem_related(node, *other))
      relate(sorting, node, *other);
}

static node_array family_of(const struct sorting *sorting, size_t eldest) {
  node_array family = {0};
  EACH (node, sorting->graph->nodes)
    if (eldest_of(sorting->elders, (*node)->ordinal) == eldest) APPEND(family, *node);
  return family;
}

static bool lacks_image(node_array family) {
  bool has_code = false;
  EACH (holder, family) {
    bool covers = node_image(*holder);
    EACH (node, family) covers = covers && coverage_includes(*holder, *node);
    if (covers) return false;
    has_code |= (*holder)->table->modules.count != 0;
  }
  return has_code;
}

/* What a draft does not see: a body that would replace another, and registers for pointers. */
static bool would_disturb(const struct sorting *sorting, struct node *guest, node_array inside) {
  bool *has_twin = partners_find_twins(sorting->graph, guest), disturbs = false;
  const uint32_t own = node_code_flags(guest) & RDCLINK_CODE_POINTERS;
  EACH (node, inside) {
    const uint32_t theirs = own ? node_code_flags(*node) & RDCLINK_CODE_POINTERS : 0;
    disturbs |= has_twin[(*node)->ordinal] || (theirs && (own | theirs) == RDCLINK_CODE_POINTERS);
    disturbs |= node_is_opaque(*node);
  }
  free(has_twin);
  return disturbs;
}

static void forget_draft(struct sorting *sorting) {
  draft_free(&sorting->draft);
  sorting->draft = (struct draft){.graph = sorting->graph};
  sorting->drafted = 0;
}

/* The draft grows with each guest. Nothing can be taken out of it, so a refusal starts a new one.
 */
static bool fits(struct sorting *sorting, node_array inside, node_array family) {
  EACH (guest, family)
    if (would_disturb(sorting, *guest, inside)) return false;
  if (sorting->questions->differ(inside, family)) return false;
  struct draft *draft = &sorting->draft;
  for (; sorting->drafted < inside.count; sorting->drafted++)
    EACH_MODULE (module, inside.items[sorting->drafted]) draft_add(draft, module);
  draft->problem.kind = FINDING_NONE;
  EACH (node, family) {
    EACH_MODULE (module, *node) draft_add(draft, module);
    sorting->drafted += (*node)->table->modules.count != 0;
  }
  const bool clashes = draft->problem.kind && !nodes_include(family, draft->problem.first.node);
  if (clashes) forget_draft(sorting);
  return !clashes;
}

static bool is_guest(struct sorting *sorting, node_array inside, node_array family) {
  const enum hospitality hospitality = sorting->questions->hospitality;
  if (hospitality == TAKES_NO_GUESTS || !lacks_image(family)) return false;
  EACH (node, family)
    if (node_is_opaque(*node)) return true;
  return hospitality == TAKES_ANY_GUEST && (!inside.count || fits(sorting, inside, family));
}

/* Returns whether more than the binary itself is in. */
static bool sort_families(struct sorting *sorting) {
  const node_array nodes = sorting->graph->nodes;
  node_array inside = {0};
  for (size_t eldest = 0; eldest < nodes.count; eldest++) {
    if (sorting->elders[eldest] != eldest) continue;
    node_array family = family_of(sorting, eldest);
    const bool is_in = !eldest || is_guest(sorting, inside, family);
    EACH (node, family) {
      sorting->is_in[(*node)->ordinal] = is_in;
      if (is_in && (*node)->table->modules.count) APPEND(inside, *node);
    }
    RELEASE(family);
  }
  const bool shares = inside.count && inside.items[inside.count - 1] != nodes.items[0];
  RELEASE(inside);
  forget_draft(sorting);
  return shares;
}

/* An image of several binaries keeps all their code, which may need yet others. */
static bool follow_dead_code(struct sorting *sorting) {
  bool has_news = false;
  EACH (node, sorting->graph->nodes) {
    if (!sorting->is_in[(*node)->ordinal] || sorting->is_whole[(*node)->ordinal]) continue;
    relate_by_imports(sorting, *node);
    has_news = true;
  }
  return has_news;
}

node_array apart_choose(struct load_graph *graph, const struct apart_questions *questions) {
  const size_t count = graph->nodes.count;
  struct sorting sorting = {.graph = graph,
                            .questions = questions,
                            .elders = zeroed(count, sizeof(size_t)),
                            .is_whole = zeroed(count, sizeof(bool)),
                            .is_in = zeroed(count, sizeof(bool)),
                            .draft.graph = graph};
  link_gather(graph, NULL, graph->nodes);
  rules_prepare(graph);
  for (size_t i = 0; i < count; i++) sorting.elders[i] = i;
  EACH (node, graph->nodes) {
    const bool links_alone = (*node)->ordinal
                                 ? node_image_stands_alone(*node)
                                 : !questions->uses_all_code && !launches_need_others(graph, *node);
    if (!links_alone) relate_by_imports(&sorting, *node);
    relate_without_imports(&sorting, *node);
  }
  while (sort_families(&sorting) && follow_dead_code(&sorting)) continue;
  node_array apart = {0};
  EACH (node, graph->nodes)
    if (!sorting.is_in[(*node)->ordinal]) APPEND(apart, *node);
  free(sorting.elders);
  free(sorting.is_whole);
  free(sorting.is_in);
  return apart;
}

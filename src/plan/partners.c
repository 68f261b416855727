/* A binary's partners are those that it has a reason to share a link with. libleft.so has one with
 * libcounter.so if it calls next_count(), if both hold one inline variable, or if a function's
 * address may pass between them. That it links against libcounter.so is no reason by itself, nor is
 * a template that both use. This reads only the binary's own symbols, so it is cheap however much
 * is loaded. */
#include "plan/partners.h"

#include "plan/rules.h"

static void add_partner(node_array *nodes, struct node *node) {
  if (node && (!nodes->count || nodes->items[nodes->count - 1] != node)) APPEND(*nodes, node);
}

static bool one_needs_other(const struct node *one, const struct node *other) {
  return node_reaches(one, other) || node_reaches(other, one);
}

static void add_for_symbol(struct load_graph *graph, struct place symbol,
                           struct partners *partners) {
  if (SYMBOL_IS(symbol, IMPORT)) {
    struct node *definer = rules_resolve(graph, symbol, symbol.node).node;
    partners->lacks_symbol |= !definer && !SYMBOL_IS(symbol, RESERVED);
    add_partner(&partners->by_import, definer);
  }
  /* A library's weak function is a default, which its user may replace. */
  struct node *strong = SYMBOL_IS(symbol, WEAK) ? rules_override(graph, symbol).node : NULL;
  if (strong && one_needs_other(strong, symbol.node)) add_partner(&partners->by_call, strong);
  if (SYMBOL_IS(symbol, VISIBLE) && rules_is_state(graph, symbol))
    add_partner(&partners->by_variable, rules_original(graph, symbol).node);
}

/* Marks, by ordinal, who has a definition under this key: with this body, or with another. */
static void mark_definers(struct load_graph *graph, uint64_t key, const uint32_t *body, bool alike,
                          bool *marks) {
  EACH_ENTRY (entry, &graph->symbols, key)
    if (!body || (place_symbol(entry->place)->detail == *body) == alike)
      marks[entry->place.node->ordinal] = true;
}

bool *partners_find_twins(struct load_graph *graph, struct node *node) {
  bool *marks = zeroed(graph->nodes.count, sizeof *marks);
  EACH_MODULE (module, node)
    EACH_SYMBOL (each, module) {
      const struct rdclink_symbol *own = place_symbol(each);
      if (!SYMBOL_IS(each, VISIBLE) || rules_is_state(graph, each)) continue;
      const bool is_weak = SYMBOL_IS(each, WEAK);
      mark_definers(graph, KEY_OF_WEAK(own->key), is_weak ? &own->detail : NULL, false, marks);
      if (is_weak) mark_definers(graph, own->key, NULL, false, marks);
    }
  return marks;
}

/* A class shows as the inline functions whose addresses are in its vtable. */
static bool *find_common_classes(struct load_graph *graph, struct node *node) {
  bool *marks = zeroed(graph->nodes.count, sizeof *marks);
  EACH_MODULE (module, node)
    EACH_SYMBOL (each, module) {
      const struct rdclink_symbol *own = place_symbol(each);
      if (SYMBOL_IS(each, WEAK) && SYMBOL_IS(each, ADDRESSED))
        mark_definers(graph, KEY_OF_WEAK(own->key), &own->detail, true, marks);
    }
  return marks;
}

enum { TAKES = RDCLINK_CODE_TAKES_ADDRESSES, CALLS = RDCLINK_CODE_CALLS_INDIRECTLY };

/* As a plugin does that calls the host functions of its program. */
static bool names_host_symbol(const struct load_graph *graph, const struct index *imports,
                              struct node *other) {
  if (!graph->host_exports || !other->is_global) return false;
  key_array exports = graph->host_exports(other);
  bool names = false;
  EACH (key, exports) names |= index_first(imports, *key) != NULL;
  RELEASE(exports);
  return names;
}

static struct index index_host_imports(const struct load_graph *graph, struct node *node) {
  struct index imports = {0};
  key_array keys = graph->host_exports ? graph->host_imports(node) : (key_array){0};
  EACH (key, keys) index_add(&imports, *key, place_of_node(node));
  RELEASE(keys);
  return imports;
}

static bool may_meet(const struct node *one, const struct node *other) {
  if (one->object == other->object || !other->link || other->is_barred) return false;
  return !node_has_flag(one, RDCLINK_TABLE_SEPARATE) &&
         !node_has_flag(other, RDCLINK_TABLE_SEPARATE);
}

/* Two libraries that merely both have virtual functions must stay apart: in one link, each kernel
 * would get registers for the other's. An address is taken to pass where one depends on the other,
 * where one only takes addresses or only calls them, or where both have one class. */
static void add_for_pointers(struct load_graph *graph, struct node *node, uint32_t own,
                             struct partners *partners) {
  node_array others = {0};
  EACH (other, graph->pointer_holders) {
    const uint32_t theirs =
        own & (TAKES | CALLS) && may_meet(node, *other) ? node_code_flags(*other) : 0;
    if ((own & TAKES && theirs & CALLS) || (own & CALLS && theirs & TAKES)) APPEND(others, *other);
  }
  if (!others.count) return;
  bool *has_class = find_common_classes(graph, node), *has_twin = partners_find_twins(graph, node);
  struct index imports = index_host_imports(graph, node);
  EACH (other, others) {
    const bool is_one_sided = (own & node_code_flags(*other) & (TAKES | CALLS)) != (TAKES | CALLS);
    const bool has_same_class =
        has_class[(*other)->ordinal] && rules_are_one_build(graph, node, *other);
    const bool is_likely = (is_one_sided || has_same_class) && !has_twin[(*other)->ordinal];
    if (!is_likely && !one_needs_other(node, *other) && !names_host_symbol(graph, &imports, *other))
      continue;
    add_partner(&partners->by_call, *other);
    add_partner(&partners->by_pointer, *other);
  }
  index_free(&imports);
  free(has_class);
  free(has_twin);
  RELEASE(others);
}

struct partners partners_of(struct load_graph *graph, struct node *node) {
  struct partners partners = {0};
  rules_prepare(graph);
  EACH_MODULE (module, node) {
    if (MODULE_IS(module, DEVRT)) continue;
    add_partner(&partners.by_import, rules_fatbin(graph, module).node);
    if (MODULE_IS(module, STATEFUL))
      add_partner(&partners.by_variable, rules_original(graph, module).node);
    EACH_SYMBOL (each, module) add_for_symbol(graph, each, &partners);
  }
  add_for_pointers(graph, node, node_code_flags(node), &partners);
  return partners;
}

void partners_free(struct partners *partners) {
  RELEASE(partners->by_import);
  RELEASE(partners->by_variable);
  RELEASE(partners->by_call);
  RELEASE(partners->by_pointer);
}

/* A part starts as a share: the roots of one module, or some of those of a large one. So its key
 * depends on nothing that it does not reach. Parts that reach one pinned symbol are merged, and so
 * are those that are not worth their cost. */
#include "lto/partition.h"

#include <string.h>

#include "lto/cost.h"

/* In bytes of its kernels' PTX. Smaller shares make an edit quicker, but a cold link slower: each
 * starts the tools, and optimizes again the functions that it inlines. */
enum { LARGEST_SHARE = 256 << 10 };

typedef ARRAY(lto_symbol_list) share_list;

/* One file with hundreds of template kernels would keep all other cores waiting. */
static share_list find_shares(struct arena *arena, const struct lto_program *program) {
  share_list shares = {0};
  EACH (module, program->modules) {
    size_t size = LARGEST_SHARE;
    EACH (root, module->roots) {
      if (size >= LARGEST_SHARE) {
        PUSH(arena, shares, (lto_symbol_list){0});
        size = 0;
      }
      PUSH(arena, shares.items[shares.count - 1], *root);
      if ((*root)->item->symbol.kind == SYMBOL_KERNEL) size += (*root)->item->text_size;
    }
  }
  return shares;
}

static lto_symbol_list reach(struct arena *arena, lto_symbol_list roots, bool *seen) {
  lto_symbol_list reached = {0};
  EACH (root, roots) {
    seen[(*root)->index] = true;
    PUSH(arena, reached, *root);
  }
  lto_symbols_follow(arena, &reached, seen);
  EACH (symbol, reached) seen[(*symbol)->index] = false;
  return reached;
}

/* Each set of shares is a tree, with the first of them at its top. */
static size_t leader_of(size_t *leaders, size_t share) {
  while (leaders[share] != share) share = leaders[share] = leaders[leaders[share]];
  return share;
}

static void merge(size_t *leaders, size_t one, size_t other) {
  one = leader_of(leaders, one);
  other = leader_of(leaders, other);
  leaders[one > other ? one : other] = one > other ? other : one;
}

static size_t *find_leaders(struct arena *arena, const struct lto_program *program,
                            share_list shares, bool *seen) {
  struct arena brief = {0};
  size_t *leaders = arena_alloc(arena, shares.count * sizeof *leaders);
  size_t *first_users = arena_alloc(&brief, program->symbols.count * sizeof *first_users);
  for (size_t i = 0; i < shares.count; i++) {
    leaders[i] = i;
    EACH (symbol, reach(&brief, shares.items[i], seen)) {
      if ((*symbol)->sharing != SHARING_PINNED) continue;
      size_t *first = &first_users[(*symbol)->index]; /* plus one */
      if (*first)
        merge(leaders, *first - 1, i);
      else
        *first = i + 1;
    }
  }
  arena_free(&brief);
  return leaders;
}

static void describe(struct arena *arena, const struct lto_program *program,
                     struct lto_part *part) {
  bool *needed = arena_alloc(arena, program->modules.count);
  EACH (each, part->reached) {
    const struct lto_symbol *symbol = *each;
    needed[symbol->module] = true;
    part->has_pinned |= symbol->sharing == SHARING_PINNED;
    part->serves_machine_code |= symbol->is_exported && symbol->sharing == SHARING_PINNED;
  }
  for (size_t i = 0; i < program->modules.count; i++)
    if (needed[i]) PUSH(arena, part->modules, program->modules.items[i].module);
  size_t others = 0;
  EACH (root, part->roots) {
    part->serves_machine_code |= (*root)->sharing != SHARING_OWNED;
    others += root != part->roots.items && root[-1]->module != (*root)->module;
  }
  part->label = module_describe(arena, program->modules.items[part->roots.items[0]->module].module);
  if (others) part->label = text_format(arena, "%s, and %zu more", part->label, others);
}

static int compare_modules(const void *left, const void *right) {
  const struct lto_symbol *a = *(struct lto_symbol *const *)left,
                          *b = *(struct lto_symbol *const *)right;
  if (a->module != b->module) return a->module < b->module ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

/* What is left over at the end joins the part before it. */
static lto_part_list merge_small_parts(struct arena *arena, const struct lto_program *program,
                                       lto_part_list parts, bool *seen) {
  struct arena brief = {0};
  struct lto_cost cost = lto_cost_start(&brief, program);
  lto_part_list merged = {0};
  lto_symbol_list roots = {0};
  EACH (part, parts) {
    EACH (root, part->roots) PUSH(arena, roots, *root);
    lto_cost_add(&cost, reach(&brief, part->roots, seen));
    if (!lto_cost_end_part(&cost)) continue;
    PUSH(arena, merged, (struct lto_part){.roots = roots, .is_worth_its_cost = true});
    roots = (lto_symbol_list){0};
  }
  if (roots.count && !merged.count) PUSH(arena, merged, (struct lto_part){0});
  EACH (root, roots) PUSH(arena, merged.items[merged.count - 1].roots, *root);
  EACH (part, merged) SORT(part->roots, compare_modules);
  arena_free(&brief);
  return merged;
}

lto_part_list lto_partition(struct arena *arena, const struct lto_program *program, size_t limit) {
  bool *seen = arena_alloc(arena, program->symbols.count);
  const share_list shares = find_shares(arena, program);
  size_t *leaders = find_leaders(arena, program, shares, seen);
  size_t *places = arena_alloc(arena, shares.count * sizeof *places), sets = 0;
  lto_part_list parts = {0};
  for (size_t i = 0; i < shares.count; i++) {
    const size_t leader = leader_of(leaders, i);
    if (leader == i) places[i] = limit ? sets++ % limit : sets++;
    if (places[leader] == parts.count) PUSH(arena, parts, (struct lto_part){0});
    EACH (root, shares.items[i]) PUSH(arena, parts.items[places[leader]].roots, *root);
  }
  if (!limit) parts = merge_small_parts(arena, program, parts, seen);
  EACH (part, parts) {
    part->reached = reach(arena, part->roots, seen);
    describe(arena, program, part);
  }
  return parts;
}

static int compare_lines(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* An empty list would keep everything, and no symbol has a dot in its name. The options match any
 * part of a name; what they keep in excess is cut from the PTX. */
struct bytes lto_part_selection(struct arena *arena, const struct lto_part *part) {
  string_list lines = {0};
  LIST_ADD(arena, lines, "-kernels-used=no.kernel\n", "-variables-used=no.variable\n");
  EACH (symbol, part->reached) {
    const struct device_symbol *own = &(*symbol)->item->symbol;
    if ((*symbol)->sharing == SHARING_OWNED)
      PUSH(arena, lines,
           text_format(arena, "-%s-used=%s\n", own->kind == SYMBOL_KERNEL ? "kernels" : "variables",
                       own->name));
  }
  SORT(lines, compare_lines);
  return bytes_of_text(text_join(arena, lines, ""));
}

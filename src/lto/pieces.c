/* Even a merged part is compiled side by side: a piece for each module's roots, and one for each
 * large kernel or virtual function. A piece holds what its roots reach, with the linkage that makes
 * one program of all the pieces.
 *
 * What must have one address is defined by just one piece. Weak copies in several would be compiled
 * for nothing, and nvlink mishandles those that it discards: see verify.c. */
#include "lto/pieces.h"

#include <string.h>

enum { LARGE_FUNCTION = 32 << 10, LARGE_PIECE = 128 << 10 }; /* in bytes of PTX */

/* What a piece does with an item. */
enum fate { FATE_DROP, FATE_KEEP, FATE_DECLARE, FATE_LOCAL, FATE_WEAK, FATE_VISIBLE };

struct cutter {
  struct arena *arena, *brief;
  const struct lto_cutting *cutting;
  struct ptx_outline outline;
  struct lto_symbol **symbols; /* for each item; NULL if the optimizer made or renamed it */
  bool *is_apart;       /* for each item: it is a root of some piece, and others declare it */
  struct map new_names; /* of the literals */
  bool *planned;        /* for each symbol of the program: the part reaches it */
};

static size_t index_of(const struct cutter *cutter, const struct lto_symbol *symbol) {
  return (size_t)(ptx_outline_find(&cutter->outline, symbol->item->symbol.name) -
                  cutter->outline.items.items);
}

static enum fate fate_of_root(const struct lto_symbol *symbol) {
  return !symbol->is_root || symbol->item->symbol.linkage == LINKAGE_WEAK ? FATE_WEAK
                                                                          : FATE_VISIBLE;
}

static enum fate fate_of_weak(const struct lto_symbol *symbol) {
  return symbol->is_claimed || symbol->is_root ? FATE_DECLARE : FATE_WEAK;
}

static enum fate fate_of_used(const struct cutter *cutter, uint32_t index) {
  const struct ptx_item *item = &cutter->outline.items.items[index];
  const struct lto_symbol *symbol = cutter->symbols[index];
  if (item->symbol.linkage == LINKAGE_UNDEFINED) return FATE_KEEP;
  if (cutter->is_apart[index]) return FATE_DECLARE;
  if (!symbol) return FATE_LOCAL;
  if (symbol->sharing == SHARING_OWNED) return FATE_DECLARE;
  if (item->is_shared) return symbol->sharing == SHARING_PINNED ? FATE_KEEP : FATE_LOCAL;
  /* The optimizer may change the parameters of a function whose address it does not see taken. */
  if (item->symbol.kind == SYMBOL_FUNCTION)
    return item->symbol.address_taken ? fate_of_weak(symbol) : FATE_LOCAL;
  return symbol->sharing == SHARING_COPIED ? FATE_LOCAL : fate_of_weak(symbol);
}

static enum fate *decide_fates(const struct cutter *cutter, lto_symbol_list roots) {
  enum fate *fates = arena_alloc(cutter->brief, cutter->outline.items.count * sizeof *fates);
  index_list reached = {0};
  EACH (root, roots) {
    fates[index_of(cutter, *root)] = fate_of_root(*root);
    PUSH(cutter->brief, reached, (uint32_t)index_of(cutter, *root));
  }
  for (size_t i = 0; i < reached.count; i++)
    EACH (used, cutter->outline.items.items[reached.items[i]].symbol.uses) {
      if (fates[*used] != FATE_DROP) continue;
      fates[*used] = fate_of_used(cutter, *used);
      if (fates[*used] != FATE_DECLARE) PUSH(cutter->brief, reached, *used);
    }
  return fates;
}

/* The optimizer may raise a variable's alignment to load it as a vector. So that any part may, the
 * definition gets the most that a load can use. */
static uint64_t common_alignment(const struct cutter *cutter, const struct lto_symbol *symbol) {
  const uint64_t widest_load = cutter->cutting->arch.number >= 100 ? 32 : 16;
  uint64_t alignment = 1;
  while (alignment < symbol->item->symbol.size && alignment < widest_load) alignment *= 2;
  return alignment > symbol->item->alignment ? alignment : symbol->item->alignment;
}

static bool crosses_parts(const struct lto_symbol *symbol) {
  return symbol && (symbol->sharing == SHARING_OWNED || symbol->sharing == SHARING_WEAK);
}

/* A variable with two values can become a flag that starts as zero, even if it had just one byte.
 */
static bool has_planned_layout(const struct cutter *cutter, const struct ptx_item *item,
                               const struct lto_symbol *symbol) {
  const struct device_symbol *planned = &symbol->item->symbol;
  if (item->symbol.size != planned->size || item->symbol.kind != planned->kind) return false;
  if (planned->size == 1 && item->symbol.initialized != planned->initialized) return false;
  return item->alignment <= common_alignment(cutter, symbol);
}

static problem check_item(const struct cutter *cutter, size_t index) {
  const struct ptx_item *item = &cutter->outline.items.items[index];
  const struct lto_symbol *symbol = cutter->symbols[index];
  const bool is_defined = item->symbol.linkage != LINKAGE_UNDEFINED;
  if (!symbol)
    return is_defined && item->symbol.kind == SYMBOL_KERNEL ? "is not in the plan" : NULL;
  if (item->symbol.kind == SYMBOL_KERNEL || symbol->sharing == SHARING_COPIED) return NULL;
  if (!cutter->planned[symbol->index] && symbol->sharing != SHARING_WEAK)
    return "is not in the plan";
  if (!symbol_is_data(&item->symbol) || !is_defined) return NULL;
  const bool is_seen_outside = crosses_parts(symbol) || symbol->is_root;
  return is_seen_outside && !has_planned_layout(cutter, item, symbol) ? "has another layout" : NULL;
}

static problem complain(const struct cutter *cutter, const char *name, problem fault) {
  return text_format(cutter->arena, "after optimization, %s %s",
                     symbol_demangle(cutter->arena, name), fault);
}

/* The plan rests on PTX that was compiled beside the IR. This holds it against the real thing. A
 * variable that nvlink was asked to keep, and did not, may have been folded. */
static problem check_plan(const struct cutter *cutter) {
  const struct lto_part *part = cutter->cutting->part;
  for (size_t i = 0; i < part->reached.count; i++) {
    const struct lto_symbol *symbol = part->reached.items[i];
    if (i >= part->roots.count && symbol->sharing != SHARING_OWNED) continue;
    const struct ptx_item *item = ptx_outline_find(&cutter->outline, symbol->item->symbol.name);
    if (!item || item->symbol.linkage == LINKAGE_UNDEFINED)
      return complain(cutter, symbol->item->symbol.name, "is missing");
  }
  const enum fate *fates = decide_fates(cutter, part->roots);
  for (size_t i = 0; i < cutter->outline.items.count; i++) {
    problem fault = fates[i] == FATE_DROP ? NULL : check_item(cutter, i);
    if (fault) return complain(cutter, cutter->outline.items.items[i].symbol.name, fault);
  }
  return NULL;
}

/* Pieces can share only what has a name of its own in the whole program. */
static bool can_be_divided(struct cutter *cutter) {
  if (cutter->cutting->in_one_piece) return false;
  if (!cutter->cutting->part->has_pinned) return true;
  EACH (symbol, cutter->cutting->part->reached)
    if ((*symbol)->sharing == SHARING_PINNED &&
        ((*symbol)->is_ambiguous || (*symbol)->item->is_shared))
      return false;
  const enum fate *fates = decide_fates(cutter, cutter->cutting->part->roots);
  EACH (item, cutter->outline.items)
    if (fates[item - cutter->outline.items.items] == FATE_LOCAL &&
        lto_item_is_hidden_state(item, item->accesses))
      return false;
  return true;
}

static void add_range(struct buffer *text, const uint8_t *from, const uint8_t *to) {
  buffer_add(text, from, (size_t)(to - from));
}

/* Copies a variable's head up to its alignment, and returns where to go on. */
static const uint8_t *realign(struct buffer *text, const uint8_t *from, const uint8_t *head_end,
                              uint64_t alignment) {
  static const char directive[] = ".align ";
  const uint8_t *found = memmem(from, (size_t)(head_end - from), directive, strlen(directive));
  if (!found) return from;
  add_range(text, from, found);
  buffer_format(text, "%s%ju", directive, (uintmax_t)alignment);
  for (from = found + strlen(directive); from < head_end && *from >= '0' && *from <= '9';) from++;
  return from;
}

static void write_passage(const struct cutter *cutter, const struct ptx_passage *passage,
                          enum fate fate, struct buffer *text) {
  static const char *const linkages[] = {[FATE_DECLARE] = ".extern ",
                                         [FATE_LOCAL] = "",
                                         [FATE_WEAK] = ".weak ",
                                         [FATE_VISIBLE] = ".visible "};
  const struct lto_symbol *symbol = cutter->symbols[passage->item];
  const bool is_data = symbol_is_data(&cutter->outline.items.items[passage->item].symbol);
  const uint8_t *from = passage->text.data, *end = from + passage->text.size;
  const uint8_t *head_end = from + passage->head_size;
  if (fate != FATE_KEEP && (passage->defines || !is_data)) {
    buffer_format(text, "%s", linkages[fate]);
    from += passage->linkage_size;
    if (is_data && crosses_parts(symbol))
      from = realign(text, from, head_end, common_alignment(cutter, symbol));
  }
  /* A kernel's bounds follow its parameters, and belong to its definition. */
  const uint8_t *parameters_end = is_data ? NULL : memrchr(from, ')', (size_t)(head_end - from));
  if (fate == FATE_DECLARE) end = parameters_end ? parameters_end + 1 : head_end;
  literals_rename(text, (struct bytes){from, (size_t)(end - from)}, &cutter->new_names);
  buffer_format(text, fate == FATE_DECLARE ? ";\n" : "\n");
}

/* Between passages are directives for the whole file, and comments. */
static void write_gap(struct buffer *text, const uint8_t *from, const uint8_t *to) {
  while (from < to) {
    const uint8_t *newline = memchr(from, '\n', (size_t)(to - from)), *first = from;
    const uint8_t *next = newline ? newline + 1 : to;
    while (first < next && (*first == ' ' || *first == '\t' || *first == '\n')) first++;
    if (first < next && !bytes_start((struct bytes){first, (size_t)(next - first)}, "//"))
      add_range(text, from, next);
    from = next;
  }
}

static bool opens_piece(const struct cutter *cutter, size_t index, enum fate fate) {
  const struct ptx_item *item = &cutter->outline.items.items[index];
  const struct lto_symbol *symbol = cutter->symbols[index];
  const enum symbol_kind kind = item->symbol.kind;
  EACH (used, item->symbol.uses)
    if (symbol_is_data(&item->symbol) && fate != FATE_DECLARE &&
        cutter->outline.items.items[*used].symbol.kind == SYMBOL_CONSTANT)
      return true;
  if (item->calls_indirectly || item->symbol.address_taken) return true;
  if (item->is_shared) return item->symbol.size && fate != FATE_LOCAL;
  const bool is_defined = item->symbol.linkage != LINKAGE_UNDEFINED;
  switch (kind) {
  case SYMBOL_CONSTANT: return is_defined && fate != FATE_DECLARE;
  case SYMBOL_FUNCTION: return is_defined ? fate != FATE_LOCAL : symbol_is_import(&item->symbol);
  case SYMBOL_KERNEL: return !symbol || symbol->address_taken || symbol->is_exported;
  default: return false;
  }
}

/* A piece that waits is not in the first join, so it must define nothing that others need. */
static enum closure closure_of(const struct cutter *cutter, const enum fate *fates) {
  bool has[SYMBOL_CONSTANT + 1] = {0}, defines_data = false;
  for (size_t i = 0; i < cutter->outline.items.count; i++) {
    const struct device_symbol *own = &cutter->outline.items.items[i].symbol;
    if (fates[i] == FATE_DROP) continue;
    if (opens_piece(cutter, i, fates[i])) return PIECE_OPEN;
    has[own->kind] = true;
    defines_data |= symbol_is_data(own) && (fates[i] == FATE_VISIBLE || fates[i] == FATE_WEAK) &&
                    cutter->symbols[i]->is_root;
  }
  if (!has[SYMBOL_KERNEL] || !cutter->cutting->can_close) return PIECE_OPEN;
  if (!has[SYMBOL_CONSTANT]) return PIECE_CLOSED;
  return defines_data ? PIECE_OPEN : PIECE_NEEDS_PLACEMENT;
}

static struct lto_piece cut_piece(const struct cutter *cutter, lto_symbol_list roots) {
  const enum fate *fates = decide_fates(cutter, roots);
  struct buffer text = {.arena = cutter->brief};
  const uint8_t *done = cutter->outline.text.data;
  EACH (passage, cutter->outline.passages) {
    write_gap(&text, done, passage->text.data);
    if (fates[passage->item] != FATE_DROP)
      write_passage(cutter, passage, fates[passage->item], &text);
    done = passage->text.data + passage->text.size;
  }
  write_gap(&text, done, cutter->outline.text.data + cutter->outline.text.size);
  const struct module *origin =
      cutter->cutting->program->modules.items[roots.items[0]->module].module;
  struct lto_piece piece = {.ptx = {arena_copy(cutter->arena, text.data, text.size), text.size},
                            .origin = origin,
                            .label = module_describe(cutter->arena, origin),
                            .closure = closure_of(cutter, fates)};
  piece.moves_registers = bytes_contain(piece.ptx, "setmaxnreg.");
  EACH (item, cutter->outline.items) {
    const enum fate fate = fates[item - cutter->outline.items.items];
    piece.has_kernels |= item->symbol.kind == SYMBOL_KERNEL && fate > FATE_DECLARE;
    piece.names_other_code |= item->symbol.kind == SYMBOL_FUNCTION && fate == FATE_DECLARE;
  }
  return piece;
}

static struct lto_piece cut_alone(const struct cutter *cutter, struct lto_symbol *symbol) {
  struct lto_piece piece = cut_piece(cutter, (lto_symbol_list){&symbol, 1, 0});
  piece.label =
      text_format(cutter->arena, "%s of %s",
                  symbol_short_name(cutter->arena, symbol->item->symbol.name), piece.label);
  return piece;
}

static bool is_literal(const struct ptx_item *item) {
  return item->symbol.kind == SYMBOL_VARIABLE && !item->is_shared && item->symbol.initialized &&
         !item->symbol.uses.count && !lto_item_is_hidden_state(item, item->accesses);
}

static void set_literals_apart(struct cutter *cutter) {
  const enum fate *fates = decide_fates(cutter, cutter->cutting->part->roots);
  EACH (passage, cutter->outline.passages) {
    const struct ptx_item *item = &cutter->outline.items.items[passage->item];
    if (!passage->defines || fates[passage->item] != FATE_LOCAL || !is_literal(item)) continue;
    cutter->is_apart[passage->item] = true;
    map_add(cutter->brief, &cutter->new_names, item->symbol.name,
            literals_add(cutter->arena, cutter->cutting->literals, &cutter->outline, passage));
  }
}

/* Whether the plan's other parts wait for this one is known only for what it was to reach. */
static lto_symbol_list find_unclaimed(const struct cutter *cutter) {
  const enum fate *fates = decide_fates(cutter, cutter->cutting->part->roots);
  lto_symbol_list found = {0};
  for (size_t i = 0; i < cutter->outline.items.count; i++) {
    struct lto_symbol *symbol = cutter->symbols[i];
    if (fates[i] == FATE_WEAK && !symbol->is_root && cutter->planned[symbol->index])
      PUSH(cutter->brief, found, symbol);
  }
  return found;
}

static size_t size_of_root(const struct cutter *cutter, const struct lto_symbol *root) {
  return cutter->outline.items.items[index_of(cutter, root)].text_size;
}

/* Roots that wait until they are worth a run of ptxas. */
struct pile {
  lto_symbol_list roots;
  size_t size;
};

static void pile_add(const struct cutter *cutter, struct pile *pile, lto_symbol_list roots) {
  EACH (root, roots) {
    PUSH(cutter->brief, pile->roots, *root);
    pile->size += size_of_root(cutter, *root);
  }
}

static void pile_cut(const struct cutter *cutter, struct pile *pile, lto_piece_list *pieces) {
  if (pile->roots.count) PUSH(cutter->arena, *pieces, cut_piece(cutter, pile->roots));
  *pile = (struct pile){0};
}

/* Calls to a function whose address is taken follow the ABI wherever it is compiled. */
static void cut_claimed(const struct cutter *cutter, lto_symbol_list claimed, struct pile *pile,
                        lto_piece_list *pieces) {
  EACH (symbol, claimed) cutter->is_apart[index_of(cutter, *symbol)] = true;
  EACH (symbol, claimed) {
    if (size_of_root(cutter, *symbol) >= LARGE_FUNCTION)
      PUSH(cutter->arena, *pieces, cut_alone(cutter, *symbol));
    else
      pile_add(cutter, pile, (lto_symbol_list){symbol, 1, 0});
    if (pile->size >= LARGE_FUNCTION) pile_cut(cutter, pile, pieces);
  }
}

/* There is a pile for each closure, since one open kernel opens its whole piece. The last is for
 * what has no kernel. */
enum { NO_KERNELS = PIECE_NEEDS_PLACEMENT + 1, PILE_COUNT };

/* Kernels leave their module's variables to another piece where those would open theirs. */
static void pile_module(const struct cutter *cutter, lto_symbol_list roots, struct pile *piles) {
  lto_symbol_list kernels = {0}, others = {0};
  EACH (root, roots)
    if ((*root)->item->symbol.kind == SYMBOL_KERNEL)
      PUSH(cutter->brief, kernels, *root);
    else
      PUSH(cutter->brief, others, *root);
  const enum closure closure = closure_of(cutter, decide_fates(cutter, kernels));
  const bool stay_together =
      kernels.count && closure != PIECE_NEEDS_PLACEMENT &&
      (!others.count || closure_of(cutter, decide_fates(cutter, roots)) == closure);
  pile_add(cutter, &piles[closure], kernels);
  pile_add(cutter, &piles[stay_together ? closure : NO_KERNELS], others);
}

static void divide(const struct cutter *cutter, lto_symbol_list claimed, lto_piece_list *pieces) {
  const lto_symbol_list roots = cutter->cutting->part->roots;
  struct pile piles[PILE_COUNT] = {0};
  struct pile small = {0};
  cut_claimed(cutter, claimed, &piles[NO_KERNELS], pieces);
  EACH (root, roots) {
    if ((*root)->item->symbol.kind == SYMBOL_KERNEL &&
        size_of_root(cutter, *root) >= LARGE_FUNCTION)
      PUSH(cutter->arena, *pieces, cut_alone(cutter, *root));
    else
      pile_add(cutter, &small, (lto_symbol_list){root, 1, 0});
    const bool is_last = root + 1 == roots.items + roots.count;
    if (!is_last && root[1]->module == (*root)->module && small.size < LARGE_PIECE) continue;
    if (small.roots.count) pile_module(cutter, small.roots, piles);
    small = (struct pile){0};
    for (size_t i = 0; i < PILE_COUNT; i++)
      if (is_last || !cutter->cutting->gathers || piles[i].size >= LARGE_FUNCTION)
        pile_cut(cutter, &piles[i], pieces);
  }
}

static problem cut(struct cutter *cutter, struct bytes ptx, lto_piece_list *pieces) {
  const struct lto_cutting *cutting = cutter->cutting;
  if (!ptx_outline_read(cutter->brief, ptx, &cutter->outline))
    return "the optimized PTX has a statement that cannot be divided";
  cutter->symbols = arena_alloc(cutter->brief, cutter->outline.items.count * sizeof(void *));
  for (size_t i = 0; i < cutter->outline.items.count; i++)
    cutter->symbols[i] =
        lto_program_find(cutting->program, cutter->outline.items.items[i].symbol.name);
  cutter->is_apart = arena_alloc(cutter->brief, cutter->outline.items.count);
  cutter->planned = arena_alloc(cutter->brief, cutting->program->symbols.count);
  EACH (symbol, cutting->part->reached) cutter->planned[(*symbol)->index] = true;
  problem failure = check_plan(cutter);
  if (failure) return failure;
  ptx_outline_find_accesses(&cutter->outline, lto_item_may_be_hidden_state);
  set_literals_apart(cutter);
  const lto_symbol_list claimed = find_unclaimed(cutter);
  if (can_be_divided(cutter)) {
    divide(cutter, claimed, pieces);
  } else {
    struct lto_piece piece = cut_piece(cutter, cutting->part->roots);
    piece.label = cutting->part->label;
    PUSH(cutter->arena, *pieces, piece);
  }
  EACH (symbol, claimed) (*symbol)->is_claimed = true;
  return NULL;
}

problem lto_pieces_cut(struct arena *arena, const struct lto_cutting *cutting, struct bytes ptx,
                       lto_piece_list *pieces) {
  struct arena brief = {0};
  problem failure =
      cut(&(struct cutter){.arena = arena, .brief = &brief, .cutting = cutting}, ptx, pieces);
  arena_free(&brief);
  return failure;
}

#include "format/code.h"

#include <string.h>

#include "base/hash.h"
#include "format/cubin.h"
#include "format/ptx/outline.h"

uint32_t code_declare(struct code_builder *builder, struct device_symbol symbol) {
  symbol_list *symbols = &builder->code->symbols;
  const uint32_t *found = map_get(&builder->indices, symbol.name);
  if (!found) {
    const uint32_t index = (uint32_t)symbols->count;
    symbol.name = text_copy(builder->arena, symbol.name, strlen(symbol.name));
    map_add(builder->arena, &builder->indices, symbol.name,
            arena_copy(builder->arena, &index, sizeof index));
    PUSH(builder->arena, *symbols, symbol);
    return index;
  }
  struct device_symbol *known = &symbols->items[*found];
  if (known->linkage == LINKAGE_UNDEFINED) {
    symbol.name = known->name;
    *known = symbol;
  }
  return *found;
}

void code_note_virtual_arch(struct code_builder *builder, uint32_t number) {
  const uint32_t pair[] = {builder->arch.number, number};
  builder->code->architectures +=
      hash_bytes((struct bytes){(const uint8_t *)pair, sizeof pair}).low;
}

void code_note_use(struct code_builder *builder, uint32_t user, uint32_t used) {
  index_list *uses = &builder->code->symbols.items[user].uses;
  if (user != used && (!uses->count || uses->items[uses->count - 1] != used))
    PUSH(builder->arena, *uses, used);
}

static int compare_indices(const void *left, const void *right) {
  const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

static void drop_repeats(index_list *list) {
  SORT(*list, compare_indices);
  size_t kept = 0;
  EACH (index, *list)
    if (!kept || list->items[kept - 1] != *index) list->items[kept++] = *index;
  list->count = kept;
}

/* Most shared memory belongs to a kernel, and is no symbol of the link. */
static bool is_symbol(const struct ptx_item *item) {
  return !item->is_shared || symbol_is_linked_memory(&item->symbol);
}

void code_add_ptx(struct arena *brief, struct bytes ptx, struct code_builder *builder) {
  struct code *code = builder->code;
  struct ptx_outline outline;
  ptx_outline_read(brief, ptx, &outline);
  uint32_t *indices = arena_alloc(brief, outline.items.count * sizeof *indices);
  EACH (item, outline.items) {
    if (!is_symbol(item)) continue;
    struct device_symbol bare = item->symbol;
    if (item->is_shared) bare.kind = SYMBOL_SHARED;
    bare.uses = (index_list){0};
    bare.fingerprint = bare.address_taken = 0;
    indices[item - outline.items.items] = code_declare(builder, bare);
  }
  if (!code->symbols.items) return;
  EACH (item, outline.items) {
    if (!is_symbol(item)) continue;
    const uint32_t index = indices[item - outline.items.items];
    struct device_symbol *symbol = &code->symbols.items[index];
    symbol->fingerprint = 31 * symbol->fingerprint + item->symbol.fingerprint;
    if (item->symbol.address_taken && symbol->kind == SYMBOL_FUNCTION)
      code->takes_addresses = symbol->address_taken = true;
    code->calls_indirectly |= item->calls_indirectly;
    symbol->calls_indirectly |= item->calls_indirectly;
    EACH (used, item->symbol.uses) {
      const struct ptx_item *other = &outline.items.items[*used];
      symbol->needs_own_link |= other->is_shared && symbol->kind == SYMBOL_FUNCTION;
      if (is_symbol(other)) code_note_use(builder, index, indices[*used]);
    }
  }
}

static problem add_entry(struct code_builder *builder, const struct fatbin_entry *entry) {
  builder->arch = entry->arch;
  if (entry->kind != CODE_SASS) code_note_virtual_arch(builder, entry->arch.number);
  if (entry->kind == CODE_LTO) return NULL;
  struct arena brief = {0};
  struct bytes plain;
  problem failure = fatbin_entry_plain(&brief, entry, &plain);
  if (!failure && entry->kind == CODE_PTX) code_add_ptx(&brief, plain, builder);
  if (!failure && entry->kind == CODE_SASS) failure = cubin_read(&brief, plain, builder);
  if (failure) failure = text_copy(builder->arena, failure, strlen(failure));
  arena_free(&brief);
  EACH (symbol, builder->code->symbols) drop_repeats(&symbol->uses);
  return failure;
}

/* Code can differ between architectures. PTX adds nothing to the SASS that was made from it. */
static bool entry_is_worth_reading(const struct fatbin *fatbin, const struct fatbin_entry *entry) {
  if (entry->kind != CODE_PTX) return entry->kind == CODE_SASS;
  EACH (other, fatbin->entries)
    if (other->kind == CODE_SASS && arch_equal(other->arch, entry->arch)) return false;
  return true;
}

bool code_is_device_runtime(const struct code *code) {
  const struct device_symbol *launch = symbols_find(code->symbols, "cudaLaunchDevice");
  return launch && launch->linkage == LINKAGE_GLOBAL;
}

problem code_read(struct arena *arena, const struct fatbin *fatbin, struct code *code) {
  *code = (struct code){0};
  struct code_builder builder = {.arena = arena, .code = code};
  EACH (entry, fatbin->entries) {
    problem failure = entry_is_worth_reading(fatbin, entry) ? add_entry(&builder, entry) : NULL;
    if (failure) {
      *code = (struct code){0};
      return failure;
    }
    /* It has a dozen architectures, and the same symbols in each. */
    if (code_is_device_runtime(code)) break;
  }
  return NULL;
}

symbol_list fatbin_symbols(struct arena *arena, const struct fatbin *fatbin) {
  struct code code;
  code_read(arena, fatbin, &code);
  return code.symbols;
}

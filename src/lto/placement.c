/* The address of a constant is its offset in the bank. Each function that names one gets a register
 * of that name, which holds the offset. So no instruction changes, and ptxas folds the register. */
#include "lto/placement.h"

#include "format/cubin.h"
#include "format/elf_file.h"
#include "format/ptx/outline.h"

struct placement placement_read(struct arena *arena, struct bytes linked) {
  struct placement placement = {0};
  struct fatbin fatbin;
  struct bytes cubin;
  struct elf_file file;
  elf_symbol_list symbols;
  if (fatbin_join(arena, (bytes_list){&linked, 1, 0}, &fatbin) || fatbin.entries.count != 1 ||
      fatbin_entry_plain(arena, fatbin.entries.items, &cubin) ||
      elf_file_open(arena, cubin, &file) || elf_file_symbols(arena, &file, SHT_SYMTAB, &symbols))
    return placement;
  const struct elf_section *bank = elf_file_section(&file, CONSTANT_BANK_SECTION);
  EACH (symbol, symbols)
    if (bank && symbol->section == bank - file.sections.items && symbol->bind != STB_LOCAL)
      map_add(arena, &placement.bank, symbol->name, symbol);
  return placement;
}

static bool is_constant(const struct ptx_item *item) {
  return item->symbol.kind == SYMBOL_CONSTANT;
}

static void add_registers(struct buffer *text, const struct placement *placement,
                          const struct ptx_outline *outline, const struct ptx_item *function) {
  EACH (index, function->symbol.uses) {
    const struct ptx_item *used = &outline->items.items[*index];
    if (!is_constant(used)) continue;
    const struct elf_symbol *symbol = map_get(&placement->bank, used->symbol.name);
    buffer_format(text, "\n.reg .b64 %s;\nmov.u64 %s, %ju;", symbol->name, symbol->name,
                  (uintmax_t)symbol->value);
  }
}

struct bytes placement_apply(struct arena *arena, struct placement *placement, struct bytes ptx) {
  struct ptx_outline outline;
  if (!ptx_outline_read(arena, ptx, &outline)) return (struct bytes){0};
  EACH (item, outline.items) {
    if (!is_constant(item)) continue;
    const struct elf_symbol *symbol = map_get(&placement->bank, item->symbol.name);
    if (!symbol || (item->symbol.size && item->symbol.size != symbol->size))
      return (struct bytes){0};
    PUSH(arena, placement->used, item->symbol.name);
  }
  struct buffer text = {.arena = arena};
  const uint8_t *done = ptx.data;
  EACH (passage, outline.passages) {
    const struct ptx_item *item = &outline.items.items[passage->item];
    if (is_constant(item)) {
      buffer_add(&text, done, (size_t)(passage->text.data - done));
      done = passage->text.data + passage->text.size;
    } else if (passage->defines && !symbol_is_data(&item->symbol)) {
      const uint8_t *body = passage->text.data + passage->head_size + 1;
      buffer_add(&text, done, (size_t)(body - done));
      add_registers(&text, placement, &outline, item);
      done = body;
    }
  }
  buffer_add(&text, done, (size_t)(ptx.data + ptx.size - done));
  return buffer_bytes(&text);
}

bool placement_holds(struct arena *arena, const struct placement *placement, struct bytes linked) {
  if (!placement->used.count) return true;
  const struct placement final = placement_read(arena, linked);
  EACH (name, placement->used) {
    const struct elf_symbol *before = map_get(&placement->bank, *name);
    const struct elf_symbol *after = map_get(&final.bank, *name);
    if (!after || after->value != before->value) return false;
  }
  return true;
}

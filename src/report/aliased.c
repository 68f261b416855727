/* `check` links what a successor will link, so it gives the modules the same aliases. */
#include "patch/rename.h"
#include "report/check.h"

/* `place.module` is the number. */
static uint32_t number_in_index(const void *numbers, uint64_t key) {
  const struct index_entry *entry = index_first(numbers, key);
  return entry ? entry->place.module : 0;
}

/* The linker will tell what is wrong with an entry that cannot be renamed. */
static struct bytes aliased_entry(struct arena *arena, const struct fatbin_entry *entry,
                                  struct new_names names) {
  struct bytes plain;
  if (entry->kind == CODE_LTO || fatbin_entry_plain(arena, entry, &plain)) return entry->whole;
  byte_array code = entry->kind == CODE_PTX
                        ? rename_in_ptx(text_copy(arena, plain.data, plain.size), names)
                        : rename_in_cubin(plain.data, plain.size, names);
  const struct bytes whole =
      code.count ? fatbin_entry_replace(arena, entry, (struct bytes){code.items, code.count})
                 : entry->whole;
  RELEASE(code);
  return whole;
}

const struct module *module_with_aliases(struct arena *arena, const struct module *module,
                                         const struct node *owner, alias_array aliases) {
  struct index numbers = {0};
  EACH (alias, aliases)
    if (alias->node == owner)
      index_add(&numbers, alias->key, (struct place){.module = alias->number});
  if (!numbers.entries.count) return module;
  bytes_list entries = {0};
  EACH (entry, module->fatbin.entries)
    PUSH(arena, entries,
         aliased_entry(arena, entry, (struct new_names){number_in_index, &numbers}));
  index_free(&numbers);
  struct fatbin fatbin;
  return fatbin_join(arena, entries, &fatbin) ? module
                                              : module_of_fatbin(arena, fatbin, module->file);
}

/* A successor may know a binary's symbol by an alias: see plan/aliases.c. So whoever asks one for a
 * symbol translates its name here. */
#include "runtime/core/alias_names.h"

#include "patch/rename.h"

static int compare_aliases(const void *left, const void *right) {
  const struct rdclink_alias *a = left, *b = right;
  if (a->binary != b->binary) return (uintptr_t)a->binary < (uintptr_t)b->binary ? -1 : 1;
  return (a->key > b->key) - (a->key < b->key);
}

void aliases_sort(struct rdclink_alias *aliases, size_t count) {
  qsort(aliases, count, sizeof *aliases, compare_aliases);
}

struct rdclink_alias *alias_find(const struct rdclink_succession *succession,
                                 const struct rdclink_state *binary, uint64_t key) {
  const struct rdclink_alias wanted = {.binary = binary, .key = key};
  return bsearch(&wanted, succession->aliases, succession->alias_count, sizeof wanted,
                 compare_aliases);
}

const char *alias_or_name(const struct rdclink_succession *succession,
                          const struct rdclink_state *binary, const char *name) {
  if (!succession || !succession->alias_count) return name;
  struct rdclink_alias *alias = alias_find(succession, binary, rdclink_key(name));
  if (!alias) return name;
  if (alias->name) return alias->name;
  char *made = rename_symbol(name, alias->number), *none = NULL;
  if (!atomic_compare_exchange_strong(&alias->name, &none, made)) free(made);
  return alias->name;
}

const char *alias_in_late(const struct rdclink_late *late, const struct rdclink_state *binary,
                          const char *name) {
  return alias_or_name(rdclink_succession_of(late), binary, name);
}

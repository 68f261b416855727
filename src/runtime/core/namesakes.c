/* Two unrelated libraries may each define `__constant__ float weights[]`. On the GPU those are two
 * variables. But their host sides are exported, so that users can name them, and the loader gives
 * both libraries the address of the first. cudaMemcpyToSymbol(weights, ...) in the second would
 * then write to the first's.
 *
 * cudart only uses that address as a key. So a library that lost its address uses another, which
 * leads to whatever its own kernels know by that name. */
#include "runtime/core/namesakes.h"

#include <string.h>

#include "plan/array.h"
#include "runtime/core/object.h"

/* Its own address is the key. */
static struct lost {
  word host;
  struct lost *next;
} * _Atomic lost_addresses;

/* The copies of a weak variable are meant to have one address. */
static bool is_strong_here(const char *name) {
  const struct object own = object_holding(&lost_addresses);
  const Elf64_Sym *symbols;
  for (size_t i = object_symbols(&own, &symbols); i-- > 1;)
    if (symbols[i].st_info == ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT) &&
        !strcmp(own.strings + symbols[i].st_name, name))
      return true;
  return false;
}

bool namesakes_note(word host, const char *name) {
  if (own_is_alone || object_is_own((const void *)host) || !is_strong_here(name)) return true;
  if (namesakes_key(host) == host) {
    struct lost *lost = zeroed(1, sizeof *lost);
    *lost = (struct lost){host, lost_addresses};
    lost_addresses = lost;
  }
  /* A binary with a table registers the address itself, unless it only stands for this variable. */
  const struct object owner = object_holding((const void *)host);
  return !table_search_note(&owner.space, &(struct table_search){0}) ||
         object_has_copy_at(&owner, host);
}

word namesakes_key(word host) {
  for (const struct lost *each = lost_addresses; !own_is_alone && each; each = each->next)
    if (each->host == host) return (word)each;
  return host;
}

void namesakes_forget(void) {
  for (struct lost *each = atomic_exchange(&lost_addresses, NULL), *next; each; each = next) {
    next = each->next;
    free(each);
  }
}

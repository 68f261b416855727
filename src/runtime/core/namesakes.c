/* Two unrelated libraries may each define `__constant__ float weights[]`. On the GPU those are two
 * variables. But their host sides are exported, so that users can name them, and the loader gives
 * both libraries the address of the first. cudaMemcpyToSymbol(weights, ...) in the second would
 * then write to the first's.
 *
 * cudart only uses that address as a key. So the library that lost its address uses another. */
#include "runtime/core/namesakes.h"

#include "plan/graph.h"
#include "runtime/core/object.h"

/* The address of each item is the key for the host address in it. */
static ARRAY(word) lost;

static bool is_strong_variable(struct place symbol) {
  return SYMBOL_IS(symbol, STRONG) && SYMBOL_IS(symbol, STATE);
}

/* Whether another source file defines the variable too, in the binary that has this address. */
static bool has_namesake_at(const void *host, struct place variable) {
  const struct object object = object_holding(host);
  for (struct table_search search = {0}; table_search_next(&object.space, &search);) {
    struct node node = {.table = search.table, .v2 = (const void *)search.table};
    if (!search.table || search.version == 1) continue;
    EACH_MODULE (module, &node)
      EACH_SYMBOL (each, module)
        if (place_symbol(each)->key == place_symbol(variable)->key && is_strong_variable(each))
          return place_module_key(each) != place_module_key(variable);
  }
  return false;
}

void namesakes_find(void) {
  struct node own = {.table = &rdclink_own_table.base, .v2 = &rdclink_own_table};
  const void *const *hosts = (const void *const *)distance_follow(&rdclink_own_table.hosts);
  if (!hosts) return;
  EACH_MODULE (module, &own)
    EACH_SYMBOL (each, module) {
      const uint32_t number = is_strong_variable(each) ? place_symbol(each)->detail : 0;
      if (!number || CODE_IS(each, BORROWED) || object_is_own(hosts[number - 1])) continue;
      if (has_namesake_at(hosts[number - 1], each)) APPEND(lost, (word)hosts[number - 1]);
    }
}

word namesakes_key(word host) {
  if (!own_is_alone)
    EACH (each, lost)
      if (*each == host) return (word)each;
  return host;
}

void namesakes_forget(void) { RELEASE(lost); }

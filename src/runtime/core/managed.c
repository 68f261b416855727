/* Host code reaches `__managed__ int level` through a pointer, which cudart fills in when it loads
 * the link. But a plugin may join a group's image that is loaded already, and cudart passes over a
 * pointer that is registered so late. It is filled in here, with the variable's address. */
#include "runtime/core/managed.h"

#include "plan/array.h"
#include "runtime/core/alias_names.h"
#include "runtime/core/symbols.h"

static bool has_placeholders;

static struct rdclink_link *link_of(void **handle) {
  struct rdclink_link *link = rdclink_own_state.link;
  return link && link->handle == handle ? link : NULL;
}

ENTRY word rdclink_stand_in___cudaRegisterManagedVar(WORDS_8(word)) {
  void **handle = (void **)a, **pointer = (void **)b;
  struct rdclink_host_symbol symbol = {(void *)pointer, (const char *)d, f, RDCLINK_HOST_MANAGED};
  struct rdclink_late *late = own_late;
  if (handle == own_handle) {
    /* Its kernels may fail, but its host code must not crash. */
    if (!*pointer) *pointer = zeroed(1, symbol.size);
    has_placeholders = true;
    if (!late) return 0;
    symbol.name = alias_in_late(late, &rdclink_own_state, symbol.name);
    late->add(late, &symbol);
    return 0;
  }
  if (has_placeholders) *pointer = NULL;
  CUDART_CALL(__cudaRegisterManagedVar, WORDS_8());
  struct rdclink_link *link = link_of(handle);
  if (!link) return 0;
  struct rdclink_managed *variable = zeroed(1, sizeof *variable);
  *variable = (struct rdclink_managed){pointer, (char *)c, symbol.size, 0, link->managed};
  link->managed = variable;
  return 0;
}

void managed_fill_in(struct rdclink_link *link) {
  if (!link->managed_in_use) return;
  for (struct rdclink_managed *each = link->managed; each; each = each->next) {
    struct rdclink_location location;
    if (!*each->pointer && symbol_locate_by_name(link->handle, link->lasting, each->name,
                                                 each->size, &location) == RDCLINK_FOUND)
      *each->pointer = location.address;
  }
}

char managed_init_module(void **handle) {
  struct rdclink_late *late = own_late;
  if (!handle || handle == own_handle) return (char)(late && late->load(late));
  const char loaded = (char)CUDART_CALL(__cudaInitModule, (word)handle);
  struct rdclink_link *link = link_of(handle);
  if (loaded && link) {
    link->managed_in_use = true;
    managed_fill_in(link);
  }
  return loaded;
}

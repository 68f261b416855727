/* Host code reaches a __managed__ variable through a pointer, which cudart fills in when it loads
 * the link. It passes over one that is registered after that. Such a pointer is filled in here,
 * through a second, ordinary registration. See also must_wait in arrival.c. */
#include "runtime/runtime.h"

static bool had_no_link;

static struct rdclink_link *link_of(void **handle) {
  struct rdclink_link *link = rdclink_own_state.base.link;
  return link && link->handle == handle ? link : NULL;
}

void managed_register(const uintptr_t *words) {
  void **handle = (void **)words[0], **pointer = (void **)words[1];
  const struct rdclink_host_symbol symbol = {(void *)pointer, (const char *)words[3], words[5],
                                             RDCLINK_HOST_MANAGED};
  struct rdclink_late *late = rdclink_own_state.late;
  if (handle == own_handle) {
    /* Its kernels may fail, but its host code must not crash. */
    if (!*pointer) *pointer = zeroed(1, symbol.size);
    had_no_link = true;
    if (late) late->add(late, &symbol);
    return;
  }
  if (had_no_link) *pointer = NULL;
  cudart_register_managed(words);
  struct rdclink_link *link = link_of(handle);
  if (!link) return;
  struct rdclink_managed *variable = zeroed(1, sizeof *variable);
  *variable =
      (struct rdclink_managed){pointer, (char *)words[2], symbol.size, false, link->managed};
  link->managed = variable;
}

void managed_fill_in(struct rdclink_link *link) {
  for (struct rdclink_managed *each = link->managed; link->managed_in_use && each;
       each = each->next) {
    struct rdclink_location location;
    if (!*each->pointer && handle_locate(link->handle, link->lasting, each->name, each->size,
                                         &location) == RDCLINK_FOUND)
      *each->pointer = location.address;
  }
}

/* Each source file calls this before its first use of a managed variable. */
char managed_init_module(void **handle) {
  struct rdclink_late *late = rdclink_own_state.late;
  complain();
  if (!handle || handle == own_handle) return (char)(late && late->load(late));
  const char loaded = cudart_init_module(handle);
  struct rdclink_link *link = link_of(handle);
  if (loaded && link) {
    link->managed_in_use = true;
    managed_fill_in(link);
  }
  return loaded;
}

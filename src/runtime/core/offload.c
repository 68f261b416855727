/* An object in clang's new offload format has no constructor, only an entry for each kernel and
 * variable. rdclink lists the entries of this binary, and they arrive together as one module. */
#include "runtime/core/offload.h"

#include "abi/offload_entry.h"
#include "runtime/core/modules.h"
#include "runtime/core/symbols.h"

/* An entry is NULL if the host linker has left its object in the archive. */
extern const struct {
  size_t count;
  const void *items[];
} rdclink_offload_entries __attribute__((visibility("hidden")));

static void register_entries(void **handle) {
  for (size_t i = 0; i < rdclink_offload_entries.count; i++) {
    if (!rdclink_offload_entries.items[i]) continue;
    const struct offload_entry entry = offload_entry_read(rdclink_offload_entries.items[i]);
    if (entry.flags & OFFLOAD_ENTRY_KIND) continue;
    if (entry.size)
      __cudaRegisterVar((word)handle, entry.host, entry.name, entry.name,
                        (entry.flags & OFFLOAD_ENTRY_EXTERN) != 0, entry.size,
                        (entry.flags & OFFLOAD_ENTRY_CONSTANT) != 0, 0);
    else
      __cudaRegisterFunction((word)handle, entry.host, entry.name, entry.name, UINTPTR_MAX, 0, 0, 0,
                             0, 0);
  }
}

void offload_arrive(void) {
  static const struct fatbin_wrapper no_code;
  if (rdclink_offload_entries.count) rdclink_arrive(register_entries, &no_code, "");
}

/* A module whose binary has an alias goes to the driver's linker as a new fatbin. That has every
 * entry that may serve this GPU, so the driver chooses as ever. */
#include "runtime/late/renamed.h"

#include <string.h>

#include "patch/rename.h"
#include "runtime/core/alias_names.h"
#include "runtime/core/message.h"
#include "runtime/late/driver.h"
#include "runtime/late/entries.h"

struct source_owner {
  const struct rdclink_succession *succession;
  const struct rdclink_state *binary;
};

static uint32_t number_for_owner(const void *data, uint64_t key) {
  const struct source_owner *owner = data;
  const struct rdclink_alias *alias = alias_find(owner->succession, owner->binary, key);
  return alias ? alias->number : 0;
}

static bool has_aliases(struct source_owner owner) {
  for (size_t i = 0; i < owner.succession->alias_count; i++)
    if (owner.succession->aliases[i].binary == owner.binary) return true;
  return false;
}

/* Empty if it cannot be had. */
static byte_array renamed_code(const struct source_owner *owner, const void *fatbin, size_t at) {
  const struct new_names names = {number_for_owner, owner};
  size_t size;
  uint8_t *plain = entry_unpack(fatbin, at, &size, owner->succession->name);
  if (!plain) return (byte_array){0};
  const byte_array code = entry_at(fatbin, at).kind == ENTRY_PTX
                              ? rename_in_ptx((const char *)plain, names)
                              : rename_in_cubin(plain, size, names);
  free(plain);
  if (!code.count)
    message_print("the kernels of %s will fail\n  device code that they need is damaged\n"
                  "  hint: install the plugins again",
                  owner->succession->name);
  return code;
}

static bool add_entry(byte_array *made, const struct source_owner *owner, const void *fatbin,
                      size_t at) {
  byte_array code = renamed_code(owner, fatbin, at);
  if (!code.count) return false;
  struct entry_head head = entry_at(fatbin, at);
  const size_t start = made->count;
  bytes_append(made, (const char *)fatbin + at, head.head_size);
  bytes_append(made, code.items, code.count);
  head.size = code.count;
  head.flags &= ~(uint64_t)ENTRY_COMPRESSED;
  head.packed_size = 0;
  head.plain_size = 0;
  memcpy(made->items + start, &head, sizeof head);
  RELEASE(code);
  return true;
}

const void *renamed_source(const struct rdclink_late *successor, size_t index) {
  const struct rdclink_succession *succession = successor->succession;
  const struct source_owner owner = {succession,
                                     succession->owners ? succession->owners[index] : NULL};
  const void *fatbin = successor->plan.sources[index];
  if (!has_aliases(owner)) return fatbin;
  const uint32_t architecture = driver_architecture();
  byte_array made = {0};
  bytes_append(&made, fatbin, FATBIN_START);
  EACH_FATBIN_ENTRY (at, fatbin)
    if (entry_serves(entry_at(fatbin, at), architecture) && !add_entry(&made, &owner, fatbin, at)) {
      RELEASE(made);
      return NULL;
    }
  const uint64_t size = made.count - FATBIN_START;
  memcpy(made.items + FATBIN_START - sizeof size, &size, sizeof size);
  return made.items;
}

/* A fatbin has an entry for each GPU that it was built for, with machine code, PTX or LTO IR. */
#include "runtime/late/entries.h"

#include <string.h>

#include "runtime/core/loader.h"
#include "runtime/core/message.h"

enum { FOR_ONE_GPU = 0x100000, FOR_ONE_FAMILY = 0x200000 };

struct entry_head entry_at(const void *fatbin, size_t at) {
  struct entry_head head;
  memcpy(&head, (const char *)fatbin + at, sizeof head);
  return head;
}

bool entry_serves(struct entry_head head, uint32_t architecture) {
  if (head.architecture > architecture) return false;
  if (head.flags & FOR_ONE_GPU) return head.architecture == architecture;
  if (head.kind == ENTRY_PTX && !(head.flags & FOR_ONE_FAMILY)) return true;
  return head.kind <= ENTRY_CUBIN && head.architecture / 10 == architecture / 10;
}

bool fatbin_serves(const void *fatbin, uint32_t architecture) {
  EACH_FATBIN_ENTRY (at, fatbin)
    if (entry_serves(entry_at(fatbin, at), architecture)) return true;
  return false;
}

/* As the driver chooses: the newest, and of equals the most specific. */
static uint32_t merit_of(struct entry_head head) {
  return 4 * head.architecture + (head.flags & FOR_ONE_GPU ? 2U : 0U) +
         (head.flags & FOR_ONE_FAMILY ? 1U : 0U);
}

struct cubin cubin_in_image(const void *image, uint32_t architecture) {
  struct cubin best = {0};
  uint32_t merit = 0;
  EACH_FATBIN_ENTRY (at, image) {
    const struct entry_head head = entry_at(image, at);
    if (head.kind != ENTRY_CUBIN || (head.flags & ENTRY_COMPRESSED)) continue;
    if (!entry_serves(head, architecture) || merit_of(head) <= merit) continue;
    merit = merit_of(head);
    best = (struct cubin){(uint8_t *)(uintptr_t)image + at + head.head_size, head.size};
  }
  return best;
}

/* A user's link line names neither library, so they are opened by the few processes that need one.
 */
static bool decompress(struct entry_head head, const char *packed, uint8_t *plain,
                       const char *owner) {
  const bool is_zstd = head.flags & ENTRY_ZSTD;
  const char *file = is_zstd ? "libzstd.so.1" : "liblz4.so.1";
  void *library = loader_open(file, RTLD_LAZY);
  const uintptr_t function =
      library
          ? (uintptr_t)loader_symbol(library, is_zstd ? "ZSTD_decompress" : "LZ4_decompress_safe")
          : 0;
  size_t size = 0;
  if (function && is_zstd)
    size = ((size_t(*)(void *, size_t, const void *, size_t))function)(plain, head.plain_size,
                                                                       packed, head.packed_size);
  else if (function)
    size = (size_t)((int (*)(const void *, void *, int, int))function)(
        packed, plain, (int)head.packed_size, (int)head.plain_size);
  /* Both return errors as huge sizes. */
  if (size && size <= head.plain_size) return true;
  message_print("the kernels of %s will fail\n"
                "  two plugins use one name, so their device code must be unpacked, with %s\n"
                "  hint: %s",
                owner, file,
                function ? "that code is damaged: install the plugins again"
                         : "install that library, or compile them with -Xfatbin -compress=false");
  return false;
}

uint8_t *entry_unpack(const void *fatbin, size_t at, size_t *size, const char *owner) {
  const struct entry_head head = entry_at(fatbin, at);
  const char *payload = (const char *)fatbin + at + head.head_size;
  *size = head.flags & ENTRY_COMPRESSED ? head.plain_size : head.size;
  uint8_t *plain = zeroed(*size + 1, 1);
  if (!(head.flags & ENTRY_COMPRESSED)) return memcpy(plain, payload, *size);
  if (decompress(head, payload, plain, owner)) return plain;
  free(plain);
  return NULL;
}

#pragma once

#include "patch/cubin.h"
#include "runtime/core/own.h"

/* How each entry of a fatbin begins. */
struct entry_head {
  uint16_t kind, version;
  uint32_t head_size;
  uint64_t size;
  uint32_t packed_size, unused[2], architecture;
  uint64_t name, flags, reserved, plain_size;
};
enum { FATBIN_START = 16, ENTRY_PTX = 1, ENTRY_CUBIN = 2 };
enum { ENTRY_LZ4 = 0x2000, ENTRY_ZSTD = 0x8000, ENTRY_COMPRESSED = ENTRY_LZ4 | ENTRY_ZSTD };

struct entry_head entry_at(const void *fatbin, size_t at);
#define EACH_FATBIN_ENTRY(at, fatbin)                      \
  for (size_t at = FATBIN_START; at < fatbin_size(fatbin); \
       at += entry_at(fatbin, at).head_size + entry_at(fatbin, at).size)

/* Whether it is machine code or PTX for this GPU. */
bool entry_serves(struct entry_head head, uint32_t architecture);
bool fatbin_serves(const void *fatbin, uint32_t architecture);
/* The one in an image that this GPU can run. It points into the image, so do not change it. */
struct cubin cubin_in_image(const void *image, uint32_t architecture);
/* Its code, from malloc, with a NUL after it. Otherwise it says why the kernels of `owner` will
 * fail, and returns NULL. */
uint8_t *entry_unpack(const void *fatbin, size_t at, size_t *size, const char *owner);

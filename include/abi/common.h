/* What every version of the released layouts is made of. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FATBIN_MAGIC 0xBA55ED50U
#define FATBIN_WRAPPER_MAGIC 0x466243B1U

enum { CONSTANT_BANK_SIZE = 64 << 10 };

/* Bytes from the start of the table to a part of it. 0 is none. */
typedef uint32_t rdclink_position;
/* Bytes from this field to something else in the binary, so that it needs no relocation at load
 * time. 0 is none. */
typedef int64_t rdclink_distance;

struct rdclink_array {
  rdclink_position first;
  uint32_t count;
};

struct rdclink_hash {
  uint64_t low, high;
};

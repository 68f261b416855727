#pragma once

#include "plan/array.h"

/* Tells which alias the name with this key gets. 0 keeps the name. */
struct new_names {
  uint32_t (*number_of)(const void *data, uint64_t key);
  const void *data;
};

/* A relocatable cubin, or PTX, with those aliases. Empty for a damaged cubin. */
byte_array rename_in_cubin(const void *bytes, size_t size, struct new_names names);
byte_array rename_in_ptx(const char *text, struct new_names names);

/* From malloc. */
char *rename_symbol(const char *name, uint32_t number);
/* The key of the name behind an alias, or of a plain name. */
uint64_t rename_plain_key(const char *name);

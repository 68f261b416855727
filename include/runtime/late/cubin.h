#pragma once

#include <elf.h>

#include "plan/array.h"

/* Linked machine code for one GPU. `bytes` is NULL if there is none. */
struct cubin {
  uint8_t *bytes;
  size_t size;
};

/* The one in an image that this GPU can run. It points into the image, so do not change it. */
struct cubin cubin_in_image(const void *image, uint32_t architecture);
/* Whether the driver would find machine code or PTX for this GPU in a fatbin. */
bool fatbin_serves(const void *fatbin, uint32_t architecture);
/* From malloc. */
struct cubin cubin_copy(const void *bytes, size_t size);

/* A variable as a cubin defines it. */
struct cubin_variable {
  bool exists, is_constant, is_managed;
  size_t size, offset; /* that of a constant is in its bank */
};
struct cubin_variable cubin_find(struct cubin cubin, const char *name);
/* Leaves the address of a variable to whoever loads the cubin. */
void cubin_undefine(struct cubin cubin, const char *name);

/* PTX as its functions and variables: where the text of each lies, and what each names. */
#pragma once

#include "base/map.h"
#include "format/symbols.h"

struct ptx_item {
  struct device_symbol symbol; /* its `uses` are indices of items */
  bool is_shared;              /* a variable in shared memory */
  bool is_managed;
  bool calls_indirectly;
  uint64_t alignment; /* of a variable; 0 if it is not given */
  unsigned accesses;  /* see ptx_outline_find_accesses */
  size_t text_size;   /* of its definition */
};

/* A declaration or a definition outside any function. */
struct ptx_passage {
  uint32_t item;
  struct bytes text;
  size_t linkage_size; /* of ".visible" or the like, at its start */
  size_t head_size;    /* up to a function's body or a variable's value */
  bool defines;
};

struct ptx_outline {
  struct bytes text;
  ARRAY(struct ptx_item) items;
  ARRAY(struct ptx_passage) passages; /* in order */
  struct map indices;
};

/* The one reader of the symbols in PTX. False if the text cannot be cut into its passages, as with
 * an alias. The items are all there even then. */
bool ptx_outline_read(struct arena *arena, struct bytes ptx, struct ptx_outline *outline);
/* NULL if there is none. */
struct ptx_item *ptx_outline_find(const struct ptx_outline *outline, const char *name);
/* Gives the global and constant variables for which `wanted` holds the bits of `enum access`. */
void ptx_outline_find_accesses(struct ptx_outline *outline,
                               bool (*wanted)(const struct ptx_item *item));

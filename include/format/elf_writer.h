/* Builds a relocatable object as a list of pieces, so that large contents are never copied. */
#pragma once

#include "format/elf_file.h"

struct object_relocation {
  uint64_t offset;
  uint32_t symbol, type;
  int64_t addend;
};

struct object_section {
  const char *name;
  uint32_t type;
  uint64_t flags, alignment, entry_size, size;
  bytes_list pieces;
  ARRAY(struct object_relocation) relocations;
};

/* Sections and symbols are known by their index here. Index 0 of each is ELF's null entry. */
struct object {
  struct arena *arena;
  uint16_t machine;
  ARRAY(struct object_section) sections;
  elf_symbol_list symbols;
};

enum reference_kind { REFERENCE_ADDRESS, REFERENCE_DISTANCE };

struct object object_create(struct arena *arena, uint16_t machine);
/* Starts from what a compiled object loads, with everything that it defines made local. */
problem object_import(struct arena *arena, const struct elf_file *file, struct object *object);
/* For one without code, which must not cost a binary its protected stack or branches. */
void object_mark_as_harmless(struct object *object);
uint32_t object_add_section(struct object *object, const char *name, uint32_t type, uint64_t flags,
                            uint64_t alignment);
/* Appends to a section at its alignment, and returns the offset. */
uint64_t object_append(struct object *object, uint32_t section, struct bytes bytes);
uint32_t object_add_symbol(struct object *object, struct elf_symbol symbol);
uint32_t object_section_symbol(struct object *object, uint32_t section);
/* 0 if there is none. */
uint32_t object_find_symbol(const struct object *object, const char *name);
/* Makes the 64 bits at `offset` refer to symbol + addend. */
void object_refer(struct object *object, uint32_t section, uint64_t offset,
                  enum reference_kind kind, uint32_t symbol, uint64_t addend);
bytes_list object_finish(const struct object *object);

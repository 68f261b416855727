/* No linker of device code can be told to rename a symbol, so it is given an edited copy. The
 * second meaning of `weights` is called `weights$rdclink1`: see plan/aliases.c. */
#include "patch/rename.h"

#include <stdio.h>
#include <string.h>

#include "abi/table_v2.h"
#include "patch/cubin.h"

#define ALIAS_MARK "$rdclink"

struct renaming {
  struct new_names names;
  byte_array made;
};

static void put_name(byte_array *made, const char *name, size_t length, uint32_t number) {
  char suffix[24];
  bytes_append(made, name, length);
  if (number)
    bytes_append(made, suffix, (size_t)snprintf(suffix, sizeof suffix, ALIAS_MARK "%u", number));
}

char *rename_symbol(const char *name, uint32_t number) {
  byte_array made = {0};
  put_name(&made, name, strlen(name), number);
  APPEND(made, 0);
  return (char *)made.items;
}

uint64_t rename_plain_key(const char *name) {
  const char *mark = strstr(name, ALIAS_MARK);
  return rdclink_key_of_text(name, mark ? (size_t)(mark - name) : SIZE_MAX);
}

static uint32_t number_of_name(struct new_names names, const char *name, size_t length) {
  return names.number_of(names.data, rdclink_key_of_text(name, length));
}

/* An entry of a fatbin is a whole number of words. */
static void put_padding(byte_array *made) {
  while (made->count % 8) APPEND(*made, 0);
}

/* A function may be called `add`, and then `add.s32` must stay. An instruction without a dot that
 * is taken for a name gives an error, never other code. */
byte_array rename_in_ptx(const char *text, struct new_names names) {
  static const char in_names[] =
      "_$%0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  byte_array made = {0};
  for (char before = 0; *text; before = text[-1]) {
    const size_t length = strspn(text, in_names);
    const bool is_name = length && before != '.' && before != ':' && text[length] != '.';
    put_name(&made, text, length ? length : 1, is_name ? number_of_name(names, text, length) : 0);
    text += length ? length : 1;
  }
  APPEND(made, 0);
  put_padding(&made);
  return made;
}

/* The section of a function's code names the function, and its other sections lead to that one. */
static uint32_t number_of_section(struct new_names names, struct cubin cubin, size_t index) {
  enum { SYMBOL_BITS = 0xffffff, MOST_STEPS = 4 };
  const Elf64_Shdr *sections = cubin_sections(cubin);
  const size_t count = cubin_section_count(cubin);
  for (int i = 0; i < MOST_STEPS && index < count && sections[index].sh_flags & SHF_INFO_LINK; i++)
    index = sections[index].sh_info;
  if (index >= count || sections[index].sh_link >= count) return 0;
  const size_t table = sections[index].sh_link, symbol = sections[index].sh_info & SYMBOL_BITS;
  if (!cubin_is_symbol_table(cubin, table) || symbol >= cubin_symbol_count(cubin, table)) return 0;
  const Elf64_Sym *function = cubin_symbols(cubin, table) + symbol;
  if (ELF64_ST_TYPE(function->st_info) != STT_FUNC) return 0;
  return number_of_name(names, cubin_symbol_name(cubin, table, function), SIZE_MAX);
}

/* Returns its offset in the table of strings that begins at `strings`. */
static uint32_t put_string(byte_array *made, size_t strings, const char *name, uint32_t number) {
  const size_t offset = made->count - strings;
  put_name(made, name, strlen(name), number);
  APPEND(*made, 0);
  return (uint32_t)offset;
}

static void put_symbol_names(struct renaming *renaming, struct cubin cubin, size_t table,
                             size_t strings) {
  for (size_t i = 0; i < cubin_symbol_count(cubin, table); i++) {
    Elf64_Sym symbol = cubin_symbols(cubin, table)[i];
    const char *name = cubin_symbol_name(cubin, table, &symbol);
    const uint32_t number =
        ELF64_ST_TYPE(symbol.st_info) == STT_SECTION
            ? number_of_section(renaming->names, cubin, cubin_section_of_symbol(cubin, table, i))
            : number_of_name(renaming->names, name, SIZE_MAX);
    if (!number) continue;
    symbol.st_name = put_string(&renaming->made, strings, name, number);
    memcpy(renaming->made.items + cubin_sections(cubin)[table].sh_offset + i * sizeof symbol,
           &symbol, sizeof symbol);
  }
}

/* Other sections hold offsets into a table of strings, so it only grows, in a new place. */
static void put_strings(struct renaming *renaming, struct cubin cubin, size_t index,
                        Elf64_Shdr *headers) {
  byte_array *made = &renaming->made;
  const size_t strings = made->count;
  bytes_append(made, cubin.bytes + headers[index].sh_offset, headers[index].sh_size);
  for (size_t i = 0; i < cubin_section_count(cubin); i++) {
    if (headers[i].sh_link == index && cubin_is_symbol_table(cubin, i))
      put_symbol_names(renaming, cubin, i, strings);
    const uint32_t number =
        index == cubin_section_names(cubin) ? number_of_section(renaming->names, cubin, i) : 0;
    if (number)
      headers[i].sh_name = put_string(made, strings, cubin_section_name(cubin, i), number);
  }
  headers[index].sh_offset = strings;
  headers[index].sh_size = made->count - strings;
}

/* NVIDIA's tools take a cubin to end with its section headers. */
static void put_cubin(struct renaming *renaming, struct cubin cubin) {
  byte_array *made = &renaming->made;
  const size_t count = cubin_section_count(cubin);
  Elf64_Shdr *headers = zeroed(count, sizeof *headers);
  memcpy(headers, cubin_sections(cubin), count * sizeof *headers);
  bytes_append(made, cubin.bytes, cubin.size);
  for (size_t i = 0; i < count; i++)
    if (headers[i].sh_type == SHT_STRTAB) put_strings(renaming, cubin, i, headers);
  put_padding(made);
  const Elf64_Off place = made->count;
  memcpy(made->items + offsetof(Elf64_Ehdr, e_shoff), &place, sizeof place);
  bytes_append(made, headers, count * sizeof *headers);
  free(headers);
}

byte_array rename_in_cubin(const void *bytes, size_t size, struct new_names names) {
  struct renaming renaming = {.names = names};
  const struct cubin aligned = cubin_copy(bytes, size);
  if (cubin_is_sound(aligned)) put_cubin(&renaming, aligned);
  free(aligned.bytes);
  return renaming.made;
}

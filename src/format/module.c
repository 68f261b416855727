#include "format/module.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

#include "format/elf_writer.h"
#include "format/references.h"
#include "format/state.h"

static const char *const reference_sections[REFERENCE_KINDS] = {".nvHRKI", ".nvHRKE", ".nvHRDI",
                                                                ".nvHRDE", ".nvHRCI", ".nvHRCE"};
/* What an object that was compiled without RDC has in place of an id. */
static const char no_module[] = "__NV_MODULE_ID";

struct module_memo {
  struct arena *arena;
  bool known;
  uint32_t flags;
  problem damage;
  struct code code;
  struct reference_index references[REFERENCE_KINDS];
};

static struct module *module_create(struct arena *arena, struct fatbin fatbin, const char *name) {
  struct module *module = NEW(arena, struct module);
  *module = (struct module){.fatbin = fatbin, .file = name, .memo = NEW(arena, struct module_memo)};
  module->memo->arena = arena;
  return module;
}

struct module *module_copy(struct arena *arena, const struct module *module) {
  return arena_copy(arena, module, sizeof *module);
}

void module_ids(struct arena *arena, const struct elf_file *file, string_list *own,
                string_list *covered) {
  EACH (section, file->sections) {
    if (!text_equal(section->name, "__nv_module_id")) continue;
    const char *id;
    for (size_t at = 0; (id = bytes_string(section->contents, at)); at += strlen(id) + 1) {
      if (text_starts(id, COVERED_PREFIX))
        PUSH(arena, *covered, text_after(id, COVERED_PREFIX));
      else if (*id && !text_equal(id, no_module))
        PUSH(arena, *own, id);
    }
  }
}

const struct module *module_of_fatbin(struct arena *arena, struct fatbin fatbin, const char *name) {
  struct module *module = module_create(arena, fatbin, name);
  module->device_only = true;
  module->id = text_format(arena, "_fatbin_%s", hash_text(arena, fatbin_hash(&module->fatbin)));
  return module;
}

/* After `ld -r` the references of all modules are mixed; nvlink takes their union anyway. */
static void read_references(const struct elf_file *file, struct module *module, bool last) {
  for (size_t i = 0; i < REFERENCE_KINDS; i++) {
    const struct elf_section *section = elf_file_section(file, reference_sections[i]);
    if (section) module->has_references = true;
    if (section && last) module->references[i] = section->contents;
  }
}

problem modules_read(struct arena *arena, const struct elf_file *file, const char *name,
                     module_list *modules) {
  const struct elf_section *section = elf_file_section(file, "__nv_relfatbin");
  if (!section) return NULL;
  fatbin_list fatbins = {0};
  problem failure = fatbin_read_all(arena, section->contents, &fatbins);
  if (failure) return failure;
  string_list ids = {0}, covered = {0};
  module_ids(arena, file, &ids, &covered);
  if (ids.count != fatbins.count)
    return text_format(arena, "damaged device code (%zu fatbins for %zu module ids)", fatbins.count,
                       ids.count);
  for (size_t i = 0; i < ids.count; i++) {
    struct module *module = module_create(arena, fatbins.items[i], name);
    module->id = ids.items[i];
    module->address =
        section->header.sh_addr + (uint64_t)(module->fatbin.bytes.data - section->contents.data);
    /* A linker may have collected some of a linked file's references as garbage. */
    if (file->header.e_type == ET_REL) {
      read_references(file, module, i + 1 == ids.count);
      module->mixed_references = ids.count > 1;
      module->host = arena_copy(arena, file, sizeof *file);
      const struct elf_section *names = elf_file_section(file, ".strtab");
      if (names && bytes_contain(names->contents, "__cudaRegisterManagedVar"))
        module->given_flags |= RDCLINK_MODULE_MANAGED;
      module->device_only = !elf_file_section(file, ".rela.nvFatBinSegment");
    }
    PUSH(arena, *modules, module);
  }
  return NULL;
}

static void add_section(struct object *object, const char *name, struct bytes contents) {
  object_append(object, object_add_section(object, name, SHT_PROGBITS, SHF_ALLOC, 1), contents);
}

bytes_list module_object(struct arena *arena, const struct module *module, bytes_list fatbin,
                         uint16_t machine, bool references) {
  struct object object = object_create(arena, machine);
  add_section(&object, "__nv_module_id",
              (struct bytes){(const uint8_t *)module->id, strlen(module->id) + 1});
  const uint32_t code = object_add_section(&object, "__nv_relfatbin", SHT_PROGBITS, SHF_ALLOC, 8);
  EACH (piece, fatbin) object_append(&object, code, *piece);
  /* nvlink passes over an object without a wrapper, in silence. */
  static const uint32_t wrapper[6] = {FATBIN_WRAPPER_MAGIC, 1};
  add_section(&object, ".nvFatBinSegment",
              (struct bytes){(const uint8_t *)wrapper, sizeof wrapper});
  for (size_t i = 0; references && module->has_references && i < REFERENCE_KINDS; i++) {
    const struct bytes none = {(const uint8_t *)"", 1};
    add_section(&object, reference_sections[i],
                module->references[i].size ? module->references[i] : none);
  }
  return object_finish(&object);
}

bool module_refers_to(const struct module *module, const struct device_symbol *symbol) {
  const size_t first = symbol->kind == SYMBOL_KERNEL ? 0 : symbol->kind == SYMBOL_VARIABLE ? 2 : 4;
  for (size_t i = first; i < first + 2; i++)
    if (references_include(module->memo->arena, &module->memo->references[i], module->references[i],
                           symbol->name))
      return true;
  return false;
}

bool module_lists_references(const struct module *module) {
  return module->has_references && !module->mixed_references &&
         !(module->given_flags & RDCLINK_MODULE_MANAGED);
}

struct rdclink_hash module_reference_hash(const struct module *module) {
  struct rdclink_hash hash = {module->has_references, 0};
  for (size_t i = 0; i < REFERENCE_KINDS; i++) {
    const struct bytes names = module->references[i];
    hash = hash_chain(hash, hash_bytes(names.size > 1 ? names : bytes_of_text("")));
  }
  return hash;
}

static const struct module_memo *learn(const struct module *module) {
  struct module_memo *memo = module->memo;
  if (memo->known) return memo;
  memo->known = true;
  memo->damage = code_read(memo->arena, &module->fatbin, &memo->code);
  if (code_is_device_runtime(&memo->code)) {
    memo->flags = RDCLINK_MODULE_DEVRT;
    return memo;
  }
  if (!fatbin_has(&module->fatbin, CODE_SASS) && !fatbin_has(&module->fatbin, CODE_PTX))
    memo->flags = RDCLINK_MODULE_LTO_ONLY | RDCLINK_MODULE_STATEFUL | RDCLINK_MODULE_NEEDS_DEVRT;
  state_find(module, memo->code.symbols);
  EACH (symbol, memo->code.symbols)
    if (symbol->is_state) memo->flags |= RDCLINK_MODULE_STATEFUL;
  return memo;
}

uint32_t module_flags(const struct module *module) {
  return module->given_flags | (module->all_flags_given ? 0 : learn(module)->flags);
}

problem module_damage(const struct module *module) {
  return module->all_flags_given ? NULL : learn(module)->damage;
}

const struct code *module_code(const struct module *module) { return &learn(module)->code; }

symbol_list module_symbols(const struct module *module) { return module_code(module)->symbols; }

uint64_t module_own_constant_size(const struct module *module) {
  uint64_t size = 0;
  EACH (symbol, module_code(module)->symbols)
    if (symbol->kind == SYMBOL_CONSTANT &&
        (symbol->linkage == LINKAGE_LOCAL || symbol->linkage == LINKAGE_GLOBAL))
      size += symbol->size;
  return size;
}

uint64_t modules_architectures(struct arena *arena, module_list modules) {
  struct map seen = {0};
  uint64_t sum = 0;
  EACH (module, modules) {
    if (module_flags(*module) & RDCLINK_MODULE_DEVRT) continue;
    const uint64_t own = module_code(*module)->architectures;
    if (map_add(arena, &seen, text_format(arena, "%jx", (uintmax_t)own), NULL)) sum += own;
  }
  return sum;
}

/* nvcc's ids look like _4ac1b75a_11_provider_cu_c8c8693c. */
const char *module_source(struct arena *arena, const char *id) {
  const char *digits = *id == '_' ? strchr(id + 1, '_') : NULL;
  if (!digits) return NULL;
  char *end;
  const size_t length = strtoul(digits + 1, &end, 10);
  if (*end != '_' || !length || length >= strlen(end + 1) || end[1 + length] != '_') return NULL;
  char *source = text_copy(arena, end + 1, length), *dot = strrchr(source, '_');
  if (dot) *dot = '.';
  return source;
}

const char *module_container(const struct module *module) {
  return module->archive ? module->archive : module->file;
}

const char *module_describe(struct arena *arena, const struct module *module) {
  const char *source = module_source(arena, module->id);
  return source ? text_format(arena, "%s in %s", source, module->file) : module->file;
}

/* A module is one translation unit's relocatable device code. A host object holds its fatbin in
 * __nv_relfatbin, its id in __nv_module_id, and in .nvHR* the kernels and variables that its host
 * code refers to. Linkers concatenate each of these sections. An object in clang's new offload
 * format has none of them, so its fatbin and its id are made here. */
#pragma once

#include "abi/table_v1.h"
#include "format/code.h"
#include "format/elf_file.h"

#define REGISTER_PREFIX "__cudaRegisterLinkedBinary"
#define WRAPPER_PREFIX "__fatbinwrap"
#define COVERED_PREFIX "def " /* before an id: a device link in this file covers that module */

/* Kernels, variables and constants each have two lists: of local names, then of visible ones. */
enum { REFERENCES_TO_VISIBLE_KERNELS = 1, REFERENCES_TO_DATA = 2, REFERENCE_KINDS = 6 };

/* What was read from a file. It never changes afterwards. */
struct module {
  const char *id;
  struct fatbin fatbin;
  struct bytes references[REFERENCE_KINDS];
  bool has_references;           /* without them, nvlink drops nothing */
  bool mixed_references;         /* `ld -r` has joined them with those of other modules */
  const struct elf_file *host;   /* its object, or NULL */
  bool device_only;              /* no host code registers it */
  bool is_offloaded;             /* its object is in clang's new offload format */
  uint32_t given_flags;          /* those that its file shows: see module_flags */
  bool all_flags_given;          /* so its code need not be read for them */
  bool lacks_pointers;           /* to functions, as its library's table shows */
  uint64_t address;              /* of the fatbin, in a linked file */
  const char *file;              /* where users know it from: "libfoo.a(a.o)" */
  const char *archive;           /* "libfoo.a" for a member on the link line, or NULL */
  const struct library *library; /* the shared library that holds it, or NULL */
  struct module_memo *memo;      /* what its code says, once something has asked */
};
typedef ARRAY(const struct module *) module_list;

/* The ids in a file: of its modules, and of those that a device link in it covers. */
void module_ids(struct arena *arena, const struct elf_file *file, string_list *own,
                string_list *covered);
/* Appends the modules of an object or a linked file. Only an object's have references. */
problem modules_read(struct arena *arena, const struct elf_file *file, const char *name,
                     module_list *modules);
/* A module from a bare fatbin. */
const struct module *module_of_fatbin(struct arena *arena, struct fatbin fatbin, const char *name);
/* For a reader that knows more about the module. The code must stay the same. */
struct module *module_copy(struct arena *arena, const struct module *module);
/* An object that holds `fatbin`, and with `references` those of the module. */
bytes_list module_object(struct arena *arena, const struct module *module, bytes_list fatbin,
                         uint16_t machine, bool references);

/* Whether its host code is known to name this kernel or variable. */
bool module_refers_to(const struct module *module, const struct device_symbol *symbol);
/* Whether that is known for all. */
bool module_lists_references(const struct module *module);
struct rdclink_hash module_reference_hash(const struct module *module);
/* Its rdclink_module_flag bits, with those that follow from the code. */
uint32_t module_flags(const struct module *module);
/* What is wrong with the code, if module_flags has to read it. */
problem module_damage(const struct module *module);
/* Read once. Empty if it is damaged. */
const struct code *module_code(const struct module *module);
symbol_list module_symbols(const struct module *module);
/* Of the constants that no other module can define too. */
uint64_t module_own_constant_size(const struct module *module);
/* Equal for lists whose modules were compiled from and for the same architectures. */
uint64_t modules_architectures(struct arena *arena, module_list modules);
/* "provider.cu", from the id; NULL if the id does not tell. */
const char *module_source(struct arena *arena, const char *id);
/* The object, archive or shared library that holds it. */
const char *module_container(const struct module *module);
/* "provider.cu in libprovider.so". */
const char *module_describe(struct arena *arena, const struct module *module);

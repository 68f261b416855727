/* A module is one translation unit's relocatable device code. A host object holds its fatbin in
 * __nv_relfatbin, its id in __nv_module_id, and in .nvHR* the kernels and variables that its host
 * code refers to. Linkers concatenate each of these sections. */
#ifndef RDCLINK_FORMAT_MODULE_H
#define RDCLINK_FORMAT_MODULE_H

#include "abi/table_v1.h"
#include "format/elf_file.h"
#include "format/symbols.h"

#define REGISTER_PREFIX "__cudaRegisterLinkedBinary"
#define WRAPPER_PREFIX "__fatbinwrap"
#define COVERED_PREFIX "def " /* before an id: a device link in this file covers that module */

enum { REFERENCE_KINDS = 6 };

struct module {
  const char *id;
  struct fatbin fatbin;
  struct bytes references[REFERENCE_KINDS];
  bool has_references; /* without them, nvlink drops nothing */
  bool device_only;    /* no host code registers it */
  uint32_t flags;      /* rdclink_module_flag */
  bool flags_known;
  uint64_t address;        /* of the fatbin, in a linked file */
  const char *file;        /* where users know it from: "libfoo.a(a.o)" */
  const char *archive;     /* "libfoo.a" for a member on the link line, or NULL */
  struct library *library; /* the shared library that holds it, or NULL */
  symbol_list symbols;     /* see module_symbols */
  bool symbols_known;
};
typedef VECTOR(struct module *) module_list;

/* The ids in a file: of its modules, and of those that a device link in it covers. */
void module_ids(struct arena *arena, const struct elf_file *file, string_list *own,
                string_list *covered);
/* Appends the modules of an object or a linked file. Only an object's have references. */
problem modules_read(struct arena *arena, const struct elf_file *file, const char *name,
                     module_list *modules);
/* A module from a bare fatbin. */
struct module *module_of_fatbin(struct arena *arena, struct fatbin fatbin, const char *name);
/* An object that holds `fatbin`, and with `references` those of the module. */
bytes_list module_object(struct arena *arena, const struct module *module, bytes_list fatbin,
                         uint16_t machine, bool references);

struct rdclink_hash module_reference_hash(const struct module *module);
/* Works out the flags that follow from the code. */
problem module_learn(struct arena *arena, struct module *module);
/* Each symbol once, from all architectures; none if only LTO IR is there or the code is damaged. */
symbol_list module_symbols(struct arena *arena, struct module *module);
/* "provider.cu", from the id; NULL if the id does not tell. */
const char *module_source(struct arena *arena, const char *id);
/* The object, archive or shared library that holds it. */
const char *module_container(const struct module *module);
/* "provider.cu in libprovider.so". */
const char *module_describe(struct arena *arena, const struct module *module);

#endif

/* A late link asks three things of the driver itself: which context is current, to link some
 * modules into a cubin, and for a guest to load that.
 *
 * The driver links only what is complete, so the cubin first has its own copy of `count`. Making
 * that symbol undefined afterwards leaves its address to whoever loads the cubin. */
#include "runtime/late/driver.h"

#include <string.h>

#include "runtime/core/cudart.h"
#include "runtime/core/loader.h"
#include "runtime/core/message.h"
#include "runtime/core/object.h"

static int not_supported(void) { return CUDA_ERROR_NOT_SUPPORTED; }

static uintptr_t driver_function(const char *name) {
  const uintptr_t found = loader_driver_function(name);
  return found ? found : (uintptr_t)not_supported;
}
#define DRIVER(name, ...) ((int (*)(__VA_ARGS__))driver_function(name))

uint64_t driver_context_id(void) {
  static int (*_Atomic get_id)(void *context, uint64_t *id);
  uint64_t id = 0;
  if (!get_id) get_id = DRIVER("cuCtxGetId", void *, uint64_t *);
  if (get_id(NULL, &id) && (cudaFree(NULL) || get_id(NULL, &id))) return 0;
  return id + 1;
}

uint64_t driver_buffer_id(const void *address) {
  enum { BUFFER_ID = 7 };
  uint64_t id = 0;
  return DRIVER("cuPointerGetAttribute", void *, int, const void *)(&id, BUFFER_ID, address)
             ? 0
             : id + 1;
}

/* A fatbin's header, and that of its one entry. */
struct fatbin_head {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
  uint16_t kind, entry_version;
  uint32_t entry_header_size;
  uint64_t cubin_size;
  uint32_t unused[2], code_version, sm;
  uint64_t no_name, flags, no_compression[2];
};

static uint8_t *fatbin_of_cubin(const void *cubin, size_t size) {
  enum { HEADER = 16, CUBIN = 2, FOR_64_BIT_LINUX = 0x11, FIRST_ABI_WITH_SHIFTED_SM = 8 };
  const Elf64_Ehdr *elf = cubin;
  const uint64_t padded = (size + 7) / 8 * 8;
  const struct fatbin_head head = {
      .magic = FATBIN_MAGIC,
      .version = 1,
      .header_size = HEADER,
      .size = sizeof head - HEADER + padded,
      .kind = CUBIN,
      .entry_version = 0x101,
      .entry_header_size = sizeof head - HEADER,
      .cubin_size = padded,
      .code_version = 1 << 16 | elf->e_ident[EI_ABIVERSION],
      .sm =
          elf->e_flags >> (elf->e_ident[EI_ABIVERSION] < FIRST_ABI_WITH_SHIFTED_SM ? 0 : 8) & 0xff,
      .flags = FOR_64_BIT_LINUX};
  uint8_t *fatbin = zeroed(1, sizeof head + padded);
  memcpy(fatbin, &head, sizeof head);
  memcpy(fatbin + sizeof head, cubin, size);
  return fatbin;
}

enum input_kind { INPUT_CUBIN, INPUT_PTX, INPUT_FATBIN };

static enum input_kind kind_of_guest(const void *code, size_t size) {
  static const uint32_t fatbin = FATBIN_MAGIC;
  if (size >= SELFMAG && !memcmp(code, ELFMAG, SELFMAG)) return INPUT_CUBIN;
  return size >= sizeof fatbin && !memcmp(code, &fatbin, sizeof fatbin) ? INPUT_FATBIN : INPUT_PTX;
}

/* As 132 for CUDA 13.2: the newest that compiled a module of the binary with this code. Or 0. */
static int release_of(const void *source) {
  const struct object object = object_holding(source);
  struct table_search search = {0};
  if (!table_search_next(&object.space, &search) || !search.table || search.version == 1) return 0;
  return (int)(((const struct rdclink_table_v2 *)search.table)->flags >>
               RDCLINK_TABLE_RELEASE_SHIFT);
}

/* One message, in the shape of the link's own. */
static void explain(const struct rdclink_late_plan *plan, bool is_guest, int error,
                    const char *log) {
  enum { NO_CODE_FOR_GPU = 209 };
  int version = 0;
  DRIVER("cuDriverGetVersion", int *)(&version);
  const int limit = version / 1000 * 10 + version % 1000 / 10;
  const void *newer = NULL;
  for (size_t i = 0; limit && !newer && i < plan->source_count; i++)
    if (release_of(plan->sources[i]) > limit) newer = plan->sources[i];
  const char *whose = is_guest ? "loaded through" : "of";
  if (newer) {
    message_print(
        "the kernels %s %s will fail: the driver must link them, and cannot\n"
        "  %s was compiled with CUDA %d.%d, and the driver links code of up to %d.%d\n"
        "  hint: update the driver, or link the program, plugin or group with rdclink, so "
        "that it has an image",
        whose, plan->name, object_name_of(newer), release_of(newer) / 10, release_of(newer) % 10,
        limit / 10, limit % 10);
    return;
  }
  const char *cure = error == NO_CODE_FOR_GPU ? "compile every module for this GPU, or with PTX"
                                              : "`rdclink check` on the binaries names the fault";
  /* The driver passes over PTX for a newer GPU, and then misses its symbols. */
  if (plan->uses_variants)
    cure =
        "a __constant__ that they need is in use, so each module that uses it must have PTX for "
        "this GPU or an older one. Failing that, open the library before the GPU is used, or use "
        "a group";
  message_print(
      "the kernels %s %s will fail: the driver cannot link them (error %d)%s%s\n  hint: %s", whose,
      plan->name, error, *log ? "\n  " : "", log, cure);
}

struct linked_code driver_link(const struct rdclink_late_plan *plan, const void *guest,
                               size_t guest_size) {
  enum { LOG = 5, LOG_SIZE = 6 };
  char log[400] = "";
  int options[] = {LOG, LOG_SIZE};
  void *values[] = {log, (void *)(uintptr_t)(sizeof log - 1)}, *linker = NULL, *cubin = NULL;
  size_t size = 0;
  int error =
      DRIVER("cuLinkCreate_v2", unsigned, int *, void **, void **)(2, options, values, &linker);
  int (*add)(void *, int, const void *, size_t, const char *, unsigned, int *, void **) =
      (__typeof__(add))driver_function("cuLinkAddData_v2");
  for (size_t i = 0; !error && i < plan->source_count; i++)
    error = add(linker, INPUT_FATBIN, plan->sources[i], fatbin_size(plan->sources[i]), plan->name,
                0, NULL, NULL);
  /* PTX must end with a NUL. */
  char *copy = guest ? memcpy(zeroed(guest_size + 1, 1), guest, guest_size) : NULL;
  if (!error && copy)
    error = add(linker, (int)kind_of_guest(copy, guest_size), copy, guest_size + 1, "guest", 0,
                NULL, NULL);
  if (!error) error = DRIVER("cuLinkComplete", void *, void **, size_t *)(linker, &cubin, &size);
  uint8_t *fatbin = error ? NULL : fatbin_of_cubin(cubin, size);
  if (linker) DRIVER("cuLinkDestroy", void *)(linker);
  free(copy);
  log[strcspn(log, "\n")] = 0;
  if (error) explain(plan, guest, error, log);
  return (struct linked_code){.fatbin = fatbin};
}

/* A fatbin's entries each begin as the one in `fatbin_head` does. */
static bool has_code_for(const uint8_t *fatbin, uint32_t sm) {
  enum { PTX = 1, CUBIN = 2, START = offsetof(struct fatbin_head, kind) };
  struct fatbin_head head;
  for (size_t at = START; at < fatbin_size(fatbin);
       at += head.entry_header_size + head.cubin_size) {
    memcpy((char *)&head + START, fatbin + at, sizeof head - START);
    const bool is_of_family = head.kind == CUBIN && head.sm / 10 == sm / 10;
    if (head.sm <= sm && (head.kind == PTX || is_of_family)) return true;
  }
  return false;
}

/* The driver passes over a module that has no code for the GPU, and says nothing. */
static void explain_missing_code(const struct rdclink_late_plan *plan, const uint8_t *linked) {
  const uint32_t sm = ((const struct fatbin_head *)(const void *)linked)->sm;
  for (size_t i = 0; i < plan->source_count; i++) {
    if (has_code_for(plan->sources[i], sm)) continue;
    message_print("kernels of %s will fail: the driver must link them, and cannot\n"
                  "  a module of %s has no code for this GPU\n"
                  "  hint: compile it for sm_%u too, or with PTX",
                  plan->name, object_name_of(plan->sources[i]), sm);
    return;
  }
}

void driver_examine(struct rdclink_link *link) {
  if (atomic_fetch_or(&link->flags, RDCLINK_LINK_EXAMINED) & RDCLINK_LINK_EXAMINED) return;
  const struct rdclink_late_plan plan = {.name = object_name_of(&rdclink_own_state),
                                         .sources = link->wrapper.sources,
                                         .source_count = link->source_count};
  uint8_t *linked = driver_link(&plan, NULL, 0).fatbin;
  if (linked) explain_missing_code(&plan, linked);
  free(linked);
}

Elf64_Sym *linked_code_find(const struct linked_code *code, const char *name) {
  uint8_t *cubin = code->fatbin + sizeof(struct fatbin_head);
  const Elf64_Ehdr *elf = (const void *)cubin;
  const Elf64_Shdr *sections = (const void *)(cubin + elf->e_shoff);
  for (size_t i = 0, count = elf->e_shnum ? elf->e_shnum : sections->sh_size; i < count; i++) {
    if (sections[i].sh_type != SHT_SYMTAB) continue;
    Elf64_Sym *symbols = (void *)(cubin + sections[i].sh_offset);
    const char *names = (const char *)cubin + sections[sections[i].sh_link].sh_offset;
    for (size_t k = 0; k < sections[i].sh_size / sizeof *symbols; k++)
      if (symbols[k].st_shndx != SHN_UNDEF && !strcmp(names + symbols[k].st_name, name))
        return &symbols[k];
  }
  return NULL;
}

void linked_code_bind(struct linked_code *code, Elf64_Sym *symbol, const char *name,
                      void *address) {
  enum { STO_CUDA_MANAGED = 4 };
  APPEND(code->bound, (struct bound_variable){name, address, symbol->st_size});
  symbol->st_shndx = SHN_UNDEF;
  symbol->st_value = 0;
  symbol->st_info = ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(symbol->st_info));
  symbol->st_other &= (uint8_t)~STO_CUDA_MANAGED;
}

int driver_load(const struct linked_code *code, void **module) {
  const size_t count = code->bound.count;
  const void **names = (const void **)zeroed(2 * count, sizeof *names), **addresses = names + count;
  for (size_t i = 0; i < count; i++) {
    names[i] = code->bound.items[i].name;
    addresses[i] = code->bound.items[i].address;
  }
  int options[] = {17, 18, 19}; /* CU_JIT_GLOBAL_SYMBOL_NAMES, _ADDRESSES and _COUNT */
  void *values[] = {(void *)names, (void *)addresses, (void *)count};
  const int error = DRIVER("cuModuleLoadDataEx", void **, const void *, unsigned, int *, void **)(
      module, code->fatbin + sizeof(struct fatbin_head), count ? 3 : 0, options, values);
  free((void *)names);
  return error;
}

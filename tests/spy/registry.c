/* What is registered, and where each variable lives. */
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <unistd.h>

#include "spy.h"

struct variable {
  unsigned handle;
  uint64_t context; /* 0 for a managed one, which all contexts share */
  char *name;
  char *bound; /* the address that it stands for, or NULL */
  char memory[VARIABLE_SIZE];
  struct variable *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct handle *handles;
static struct symbol *symbols;
static struct variable *_Atomic variables;
static atomic_bool has_queued_unload;
bool started;

int major_version(void) {
  const char *version = getenv("SPY_CUDA");
  return version && !strcmp(version, "12") ? 12 : 13;
}

void *allocate(size_t size) {
  void *memory = calloc(1, size);
  if (!memory) abort();
  return memory;
}

FILE *open_file(const char *name, const char *mode) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("SPY_FOLDER"), name);
  FILE *file = fopen(path, mode);
  if (!file) abort();
  return file;
}

void record(const char *event, const struct handle *handle, const char *detail) {
  FILE *log = open_file("log", "a");
  fprintf(log, "%s %u %s\n", event, handle ? handle->number : 0, detail);
  fclose(log);
}

static uint64_t payload_size(const void *fatbin) { return ((const uint64_t *)fatbin)[1]; }

/* A late link gives cudart a bare cubin, which ends with one of its two tables. */
static size_t cubin_size(const Elf64_Ehdr *elf) {
  const size_t sections = elf->e_shoff + elf->e_shnum * sizeof(Elf64_Shdr),
               segments = elf->e_phoff + elf->e_phnum * sizeof(Elf64_Phdr);
  return sections > segments ? sections : segments;
}

static bool is_cubin(const void *code) { return !memcmp(code, ELFMAG, SELFMAG); }

/* Always as a fatbin. */
void save(FILE *file, const void *code) {
  if (!is_cubin(code)) {
    fwrite(code, 1, 16 + payload_size(code), file);
    return;
  }
  const uint64_t size = cubin_size(code);
  const uint64_t heads[10] = {
      0x00100001BA55ED50, 64 + size, 0x4001010002, size, [5] = 90ULL << 32, [7] = 0x11};
  fwrite(heads, 1, sizeof heads, file);
  fwrite(code, 1, size, file);
}

static void load(struct handle *handle) {
  if (handle->loaded) return;
  handle->loaded = true;
  struct fatbin_wrapper wrapper;
  memcpy(&wrapper, handle->wrapper, offsetof(struct fatbin_wrapper, sources));
  if (wrapper.magic != FATBIN_WRAPPER_MAGIC) abort();
  const bool is_image = is_cubin(wrapper.fatbin) || payload_size(wrapper.fatbin);
  if (!is_image) memcpy(&wrapper, handle->wrapper, sizeof wrapper);
  /* The driver opens its compiler here. SPY_SLOW leaves time for another thread's dlopen. */
  if (!is_image && getenv("SPY_SLOW")) {
    usleep(100 * 1000);
    dlopen("libm.so.6", RTLD_LAZY);
  }
  char name[32];
  snprintf(name, sizeof name, "%u.fatbin", handle->number);
  FILE *file = open_file(name, "w");
  save(file, wrapper.fatbin);
  for (size_t i = 0; !is_image && wrapper.sources[i]; i++) save(file, wrapper.sources[i]);
  fclose(file);
  const char *kind = is_image ? "image" : "driver";
  record("load", handle, is_cubin(wrapper.fatbin) ? "late" : kind);
}

struct handle *__cudaRegisterFatBinary(const void *wrapper) {
  static atomic_uint count;
  static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
  struct handle *handle = allocate(sizeof *handle);
  pthread_mutex_lock(&list_lock);
  uint32_t head[2];
  memcpy(head, wrapper, sizeof head);
  *handle = (struct handle){wrapper, ++count, false, false, head[1] == 1, handles};
  handles = handle;
  pthread_mutex_unlock(&list_lock);
  record("register", handle, "-");
  return handle;
}

void __cudaUnregisterFatBinary(struct handle *handle) {
  pthread_mutex_lock(&lock);
  struct handle **place = &handles;
  while (*place != handle) {
    if (!*place) abort();
    place = &(*place)->next;
  }
  /* As each of them would, later. nvcc's own wrappers, which are aligned, go only at exit. */
  const bool is_safe = major_version() == 13 ? handle->queued < 2 : handle->queued > 0;
  if ((uintptr_t)handle->wrapper % 8 && !is_safe) abort();
  *place = handle->next;
  for (struct symbol **each = &symbols; *each;) {
    struct symbol *symbol = *each;
    if (symbol->handle != handle) {
      each = &symbol->next;
      continue;
    }
    *each = symbol->next;
    free(symbol->name);
    free(symbol);
  }
  record("unregister", handle, "-");
  if (handle->loaded) has_queued_unload = true;
  free(handle);
  pthread_mutex_unlock(&lock);
}

void unload_queued(void) {
  if (atomic_exchange(&has_queued_unload, false) && captures && !capture_mode)
    record("wrong", NULL, "capture");
}

void __cudaRegisterFatBinaryEnd(struct handle *handle) {
  handle->queued++;
  record("end", handle, "-");
}

static void add_symbol(struct handle *handle, const void *host, const char *name, bool is_managed) {
  pthread_mutex_lock(&lock);
  struct symbol **end = &symbols;
  while (*end) end = &(*end)->next;
  *end = allocate(sizeof **end);
  **end = (struct symbol){host, handle, strdup(name), is_managed, NULL};
  record("symbol", handle, name);
  pthread_mutex_unlock(&lock);
}

#define REGISTERS_SYMBOL(function, is_managed)                                       \
  void function(struct handle *handle, void *host, void *device, const char *name) { \
    (void)device;                                                                    \
    record("call", NULL, #function);                                                 \
    add_symbol(handle, host, name, is_managed);                                      \
  }
REGISTERS_SYMBOL(__cudaRegisterFunction, false)
REGISTERS_SYMBOL(__cudaRegisterVar, false)
REGISTERS_SYMBOL(__cudaRegisterManagedVar, true)

static struct variable *add_variable(const struct handle *handle, const char *name, uint64_t in) {
  struct variable *variable = allocate(sizeof *variable);
  *variable = (struct variable){handle->number, in, strdup(name), .next = variables};
  while (!atomic_compare_exchange_weak(&variables, &variable->next, variable)) continue;
  return variable;
}

void __cudaRegisterHostVar(struct handle *handle, const char *name, char *address) {
  record("bound", handle, name);
  add_variable(handle, name, 0)->bound = address;
}

static const struct variable *variable_at(const char *address) {
  for (const struct variable *each = variables; each; each = each->next)
    if (address >= each->memory && address < each->memory + VARIABLE_SIZE) return each;
  return NULL;
}

uint64_t allocation_id(const void *address) { return (uintptr_t)variable_at(address); }

static bool is_managed(const struct handle *handle, const char *name) {
  const char *named = getenv("SPY_MANAGED");
  if (named && !strcmp(named, name)) return true;
  for (const struct symbol *each = symbols; each; each = each->next)
    if (each->handle == handle && each->is_managed && !strcmp(each->name, name)) return true;
  return false;
}

char *variable_memory(const struct handle *handle, const char *name) {
  for (struct variable *each = variables; each; each = each->next) {
    if (each->handle != handle->number || strcmp(each->name, name) != 0) continue;
    if (each->bound) return each->bound;
    if (!each->context || each->context == context) return each->memory;
  }
  return add_variable(handle, name, is_managed(handle, name) ? 0 : context)->memory;
}

/* A successor may have added an alias to either. */
static bool are_namesakes(const char *one, const char *other) {
  const size_t length = strcspn(one, "$");
  return length == strcspn(other, "$") && !strncmp(one, other, length);
}

/* On a GPU this would read another variable, or another context's. */
static void check_bindings(const struct handle *handle) {
  for (const struct variable *each = variables; each; each = each->next) {
    if (each->handle != handle->number || !each->bound) continue;
    const struct variable *target = variable_at(each->bound);
    const bool is_same =
        target && target->memory == each->bound && are_namesakes(target->name, each->name);
    if (!is_same || (target->context && target->context != context))
      record("wrong", handle, each->name);
  }
}

/* cudart fills in the pointers to managed variables when it loads a link, and never later. */
static void load_with_managed(struct handle *handle) {
  for (const struct symbol *each = symbols; each && !handle->loaded; each = each->next)
    if (each->handle == handle && each->is_managed)
      *(char **)(uintptr_t)each->host = variable_memory(handle, each->name);
  load(handle);
}

const struct symbol *symbol_first_copy(const struct symbol *symbol) {
  pthread_mutex_lock(&lock);
  const struct symbol *first = symbols;
  while (first->handle != symbol->handle || strcmp(first->name, symbol->name) != 0)
    first = first->next;
  pthread_mutex_unlock(&lock);
  return first;
}

/* The first registration of an address wins. */
const struct symbol *symbol_use(const void *host) {
  unload_queued();
  pthread_mutex_lock(&lock);
  started = true;
  const struct symbol *symbol = symbols;
  while (symbol && symbol->host != host) symbol = symbol->next;
  if (symbol && !symbol->handle->queued && major_version() == 12) symbol = NULL;
  if (symbol) {
    load_with_managed(symbol->handle);
    check_bindings(symbol->handle);
  }
  record(symbol ? "launch" : "failure", symbol ? symbol->handle : NULL,
         symbol ? symbol->name : "-");
  pthread_mutex_unlock(&lock);
  return symbol;
}

char __cudaInitModule(struct handle *handle) {
  record("call", NULL, __func__);
  if (!handle) return 0;
  pthread_mutex_lock(&lock);
  started = true;
  load_with_managed(handle);
  pthread_mutex_unlock(&lock);
  return 1;
}

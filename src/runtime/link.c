/* Builds what is registered with cudart. A load-time link is an empty fatbin with a list of
 * sources; an image has the same list, for GPUs that it has no code for. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/runtime.h"

struct source {
  const char *id;
  const struct rdclink_module *module;
  struct node *node;
  const void *fatbin;
};

/* Of two records of one foreign module, that of a binary which saw it change comes first. */
static int compare_sources(const void *left, const void *right) {
  const struct source *a = left, *b = right;
  const int order = strcmp(a->id, b->id);
  if (order) return order;
  const int changed = !a->node->state->changed_library - !b->node->state->changed_library;
  return changed ? changed : (a->node > b->node) - (a->node < b->node);
}

static bool can_be_one_module(const struct rdclink_module *a, const struct rdclink_module *b) {
  if (a->flags & b->flags & RDCLINK_MODULE_FOREIGN) return true;
  if (memcmp(&a->hash, &b->hash, sizeof a->hash) != 0) return false;
  const uint32_t shareable = RDCLINK_MODULE_ARCHIVED | RDCLINK_MODULE_FOREIGN;
  return !(a->flags & RDCLINK_MODULE_STATEFUL) ||
         ((a->flags & shareable) && (b->flags & shareable));
}

static size_t gather_sources(const struct process *process, struct source *sources) {
  size_t count = 0;
  bool has_devrt = false;
  FOR_NODES (node, process) {
    if (!(node->marks & MARK_NEEDED) || !node->table) continue;
    const struct rdclink_module *modules = table_part(node->table, node->table->modules.first);
    for (uint32_t i = 0; i < node->table->modules.count; i++) {
      const void *fatbin = node->state->fatbin(i);
      /* Each toolkit's device runtime has its own id, and the same symbols. */
      const bool devrt = modules[i].flags & RDCLINK_MODULE_DEVRT;
      if (!fatbin || (devrt && has_devrt)) continue;
      has_devrt |= devrt;
      if (sources)
        sources[count] =
            (struct source){table_part(node->table, modules[i].id), &modules[i], node, fatbin};
      count++;
    }
  }
  return count;
}

/* The list ends where a page that nothing has touched begins: see link_in_use. */
static bool reserve_sources(struct rdclink_link *link, size_t count) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  const size_t list_size = (count * sizeof(void *) + page - 1) / page * page;
  link->mapping_size = list_size + page;
  link->mapping =
      mmap(NULL, link->mapping_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (link->mapping == MAP_FAILED) return false;
  link->wrapper.sources = (const void **)link->mapping + list_size / sizeof(void *) - count;
  return true;
}

static bool list_group_sources(struct rdclink_link *link, const struct rdclink_image *image) {
  const rdclink_distance *sources = table_part(link->holder, image->sources.first);
  if (!reserve_sources(link, image->sources.count)) return false;
  for (uint32_t i = 0; i < image->sources.count; i++)
    link->wrapper.sources[i] = distance_follow(&sources[i]);
  return true;
}

static bool list_loaded_sources(struct rdclink_link *link, const struct process *process,
                                struct clash *clash) {
  struct source *sources = calloc(gather_sources(process, NULL) + 1, sizeof *sources);
  if (!sources) return false;
  const size_t count = gather_sources(process, sources);
  qsort(sources, count, sizeof *sources, compare_sources);
  size_t kept = 0;
  const struct node *lto_only = NULL;
  for (size_t i = 0; i < count; i++) {
    const struct source *last = kept ? &sources[kept - 1] : NULL;
    if (sources[i].module->flags & RDCLINK_MODULE_LTO_ONLY) lto_only = sources[i].node;
    if (!last || strcmp(last->id, sources[i].id) != 0)
      sources[kept++] = sources[i];
    else if (!link->holder && !can_be_one_module(last->module, sources[i].module))
      *clash = (struct clash){last->node, sources[i].node, last->id};
  }
  const bool listed = !clash->id && reserve_sources(link, kept);
  for (size_t i = 0; listed && i < kept; i++) link->wrapper.sources[i] = sources[i].fatbin;
  if (listed && lto_only && !link->holder)
    message_print("%s holds only LTO IR, which the driver cannot link, and no image covers it and "
                  "its users. Their kernels will fail: link the program with rdclink",
                  node_name(lto_only));
  free(sources);
  return listed;
}

struct rdclink_link *link_create_empty(void) {
  static const void *no_sources[1];
  struct rdclink_link *link = calloc(1, sizeof *link);
  if (!link) return NULL;
  link->empty_fatbin[0] = FATBIN_MAGIC | 1ULL << 32 | (uint64_t)sizeof link->empty_fatbin << 48;
  link->wrapper = (struct fatbin_wrapper){FATBIN_WRAPPER_MAGIC, 2, link->empty_fatbin, no_sources};
  return link;
}

struct rdclink_link *link_create(const struct plan *plan, struct clash *clash) {
  struct rdclink_link *link = link_create_empty();
  if (!link) return NULL;
  const struct rdclink_image *image = plan->holder ? node_image(plan->holder) : NULL;
  link->holder = image ? plan->holder->table : NULL;
  if (image) link->wrapper.fatbin = distance_follow(&image->fatbin);
  if (image && image->sources.count ? list_group_sources(link, image)
                                    : list_loaded_sources(link, plan->process, clash))
    return link;
  free(link);
  return NULL;
}

void **link_handle(struct rdclink_link *link) {
  if (!link->handle) link->handle = __cudaRegisterFatBinary(&link->wrapper);
  return link->handle;
}

/* This call queues a link for loading. cudart 13 crashes later if a queued link is unregistered,
 * and without the call it loads the link when a symbol is first used. cudart 12 needs the call. */
void link_announce(const struct rdclink_link *link) {
  int version = 0;
  if (!link->lasting) cudaRuntimeGetVersion(&version);
  if (version / 1000 != 13) __cudaRegisterFatBinaryEnd(link->handle);
}

void link_destroy(struct rdclink_link *link) {
  if (link->handle) __cudaUnregisterFatBinary(link->handle);
  if (link->mapping) munmap(link->mapping, link->mapping_size);
  for (struct rdclink_managed *each = link->managed, *next; each; each = next) {
    next = each->next;
    free(each);
  }
  free(link);
}

bool driver_has_started(void) {
  enum { CUDA_ERROR_NOT_INITIALIZED = 3 };
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!driver) {
    dlerror();
    return false;
  }
  int (*get_context)(void **);
  *(void **)&get_context = dlsym(driver, "cuCtxGetCurrent");
  void *context;
  const bool started = !get_context || get_context(&context) != CUDA_ERROR_NOT_INITIALIZED;
  dlclose(driver);
  return started;
}

/* CUDA cannot be asked whether a module is loaded. But the driver cannot have linked a list without
 * reading its end, and the kernel knows whether that page was ever read. Every doubt counts as
 * use. */
bool link_in_use(const struct rdclink_link *link, bool driver_started) {
  if (!link->handle || !driver_started) return false;
  if (link->holder) return true;
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  unsigned char resident = 1;
  return mincore((char *)link->mapping + link->mapping_size - page, page, &resident) != 0 ||
         (resident & 1);
}

/* cudart is given a wrapper: a fatbin, and a list of sources that the driver links if the fatbin
 * has no code for the GPU. An image has both. A load-time link has an empty fatbin.
 *
 * Until the driver has read the wrapper, a newcomer can still be added to the list. CUDA cannot be
 * asked whether it has. So the wrapper is put across the edge of a page:
 *
 *   [ sources ...        magic, version, fatbin, 6 bytes of `sources` ] [ its last 2 bytes ]
 *
 * Those two bytes are zero in any address, so nothing has to write that page, and the kernel knows
 * whether it was ever touched. For an image the driver does not read `sources`, and the stand-ins
 * for cudart note each use instead. */
#include "runtime/core/link.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/cudart.h"
#include "runtime/core/loader.h"
#include "runtime/core/message.h"

enum { WRAPPER_HEAD = sizeof(struct fatbin_wrapper) - 2 };

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static char *last_page(const struct rdclink_link *link) {
  return (char *)link->mapping + link->mapping_size - page_size();
}

/* mlockall would have every page of it touched. */
static void map_link(struct rdclink_link *link, size_t source_count) {
  enum { ROOM_TO_GROW = 4096 };
  const size_t page = page_size();
  link->mapping_size = ((2 * source_count + ROOM_TO_GROW) * sizeof(void *) / page + 2) * page;
  link->mapping = mmap(NULL, link->mapping_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (link->mapping == MAP_FAILED) out_of_memory();
  munlock(link->mapping, link->mapping_size);
  if (mprotect(link->mapping, link->mapping_size - page, PROT_READ | PROT_WRITE) != 0 ||
      mprotect(last_page(link), page, PROT_READ) != 0)
    out_of_memory();
}

struct rdclink_link *link_create(const struct rdclink_table *holder, const void *image,
                                 source_array sources) {
  struct rdclink_link *link = zeroed(1, sizeof *link);
  map_link(link, sources.count);
  link->empty_fatbin[0] = FATBIN_MAGIC | 1ULL << 32 | (uint64_t)sizeof link->empty_fatbin << 48;
  link->wrapper = (struct fatbin_wrapper){
      FATBIN_WRAPPER_MAGIC, 2, image ? image : link->empty_fatbin, (const void **)link->mapping};
  link->holder = holder;
  link->version = RDCLINK_TABLE_VERSION_2;
  link->size = sizeof *link;
  link->source_count = sources.count;
  for (size_t i = 0; i < sources.count; i++) link->wrapper.sources[i] = sources.items[i];
  memcpy(last_page(link) - WRAPPER_HEAD, &link->wrapper, WRAPPER_HEAD);
  return link;
}

/* The driver may be reading meanwhile, so one last store makes the whole change. */
bool link_extend(struct rdclink_link *link, source_array sources) {
  const size_t first = link->holder ? 0 : link->source_count, end = first + sources.count;
  if ((char *)&link->wrapper.sources[end + 1] > last_page(link) - WRAPPER_HEAD) return false;
  link->wrapper.sources[end] = NULL;
  for (size_t i = sources.count; i--;) {
    atomic_thread_fence(memory_order_release);
    link->wrapper.sources[first + i] = sources.items[i];
  }
  link->source_count = end;
  link->holder = NULL;
  link->wrapper.fatbin = link->empty_fatbin;
  atomic_thread_fence(memory_order_release);
  memcpy(last_page(link) - WRAPPER_HEAD + offsetof(struct fatbin_wrapper, fatbin),
         (const void *)&link->wrapper.fatbin, sizeof(void *));
  return true;
}

/* Two members may each have left their registration to a thread. */
void **link_handle(struct rdclink_link *link) {
  void **volatile *handle = &link->handle;
  if (*handle) return *handle;
  if (!(atomic_fetch_or(&link->flags, RDCLINK_LINK_REGISTERED) & RDCLINK_LINK_REGISTERED))
    *handle = __cudaRegisterFatBinary(last_page(link) - WRAPPER_HEAD);
  while (!*handle) sched_yield();
  return *handle;
}

bool loading_is_eager(void) { return setting_is("CUDA_MODULE_LOADING", "EAGER"); }

/* This call queues a link for loading. cudart 13 crashes later if a link that was queued twice is
 * unregistered, and without the call it loads the link when a symbol is first used. cudart 12 needs
 * the call. */
void handle_announce(void **handle, bool lasting) {
  if (lasting || cudart_major() != 13) __cudaRegisterFatBinaryEnd(handle);
}

void link_announce(struct rdclink_link *link) {
  const bool is_due =
      !own_is_alone && loading_is_eager() &&
      !(atomic_fetch_or(&link->flags, RDCLINK_LINK_ANNOUNCED) & RDCLINK_LINK_ANNOUNCED);
  handle_announce(link->handle, link->lasting || is_due);
}

/* The thread runs none of this binary's code, which may be gone before it ends. */
static bool unregister(void **handle) {
  const struct rdclink_process *process = rdclink_own_state.process;
  if (!own_is_alone && process && process->has_driver_links)
    return loader_run_aside((void *(*)(void *))(uintptr_t)__cudaUnregisterFatBinary,
                            (void *)handle);
  __cudaUnregisterFatBinary(handle);
  return true;
}

void link_destroy(struct rdclink_link *link) {
  if (link->handle && !unregister(link->handle)) return;
  munmap(link->mapping, link->mapping_size);
  for (struct rdclink_managed *each = link->managed, *next; each; each = next) {
    next = each->next;
    free(each);
  }
  free(link);
}

bool link_in_use(const struct rdclink_link *link) {
  if (link->flags & RDCLINK_LINK_USED) return true;
  if (!link->handle) return false;
  unsigned char resident = 1;
  return mincore(last_page(link), page_size(), &resident) != 0 || (resident & 1);
}

void link_count_as_used(struct rdclink_link *link) { link->flags |= RDCLINK_LINK_USED; }

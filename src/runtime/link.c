/* What is registered with cudart. A load-time link is an empty fatbin with a list of sources; an
 * image has the same list, for GPUs that it has no code for.
 *
 * CUDA cannot be asked whether it has loaded a link. But to load one it reads the wrapper, which
 * ends with a pointer, whose last two bytes are zero. Those lie on a page that nothing else reads,
 * and the kernel knows whether a page was ever touched. Until then, the link can still be changed.
 *
 * For an image the driver has no need of that pointer. There stand_in.c notes each use. */
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/runtime.h"

enum { WRAPPER_HEAD = sizeof(struct fatbin_wrapper) - 2 };

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static char *last_page(const struct rdclink_link *link) {
  return (char *)link->mapping + link->mapping_size - page_size();
}

struct rdclink_link_v2 *link_as_v2(const struct rdclink_link *link) {
  return ((const char *)link)[RDCLINK_LINK_MARK_AT] == RDCLINK_LINK_MARK
             ? (struct rdclink_link_v2 *)(uintptr_t)link
             : NULL;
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
  struct rdclink_link_v2 *whole = zeroed(1, sizeof *whole);
  struct rdclink_link *link = &whole->base;
  map_link(link, sources.count);
  link->empty_fatbin[0] = FATBIN_MAGIC | 1ULL << 32 | (uint64_t)sizeof link->empty_fatbin << 48;
  link->wrapper = (struct fatbin_wrapper){
      FATBIN_WRAPPER_MAGIC, 2, image ? image : link->empty_fatbin, (const void **)link->mapping};
  link->holder = holder;
  ((char *)link)[RDCLINK_LINK_MARK_AT] = RDCLINK_LINK_MARK;
  whole->size = sizeof *whole;
  whole->source_count = sources.count;
  for (size_t i = 0; i < sources.count; i++) link->wrapper.sources[i] = sources.items[i];
  memcpy(last_page(link) - WRAPPER_HEAD, &link->wrapper, WRAPPER_HEAD);
  return link;
}

/* The driver may be reading meanwhile, so one last store makes the whole change. */
bool link_extend(struct rdclink_link *link, source_array sources) {
  struct rdclink_link_v2 *whole = link_as_v2(link);
  const size_t first = link->holder ? 0 : whole->source_count, end = first + sources.count;
  if ((char *)&link->wrapper.sources[end + 1] > last_page(link) - WRAPPER_HEAD) return false;
  link->wrapper.sources[end] = NULL;
  for (size_t i = sources.count; i--;) {
    atomic_thread_fence(memory_order_release);
    link->wrapper.sources[first + i] = sources.items[i];
  }
  whole->source_count = end;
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
  struct rdclink_link_v2 *whole = link_as_v2(link);
  if (!whole || !(atomic_fetch_or(&whole->flags, RDCLINK_LINK_WATCHED) & RDCLINK_LINK_WATCHED))
    *handle =
        __cudaRegisterFatBinary(whole ? (void *)(last_page(link) - WRAPPER_HEAD) : &link->wrapper);
  while (!*handle) sched_yield();
  return *handle;
}

int cudart_major(void) {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  return version / 1000;
}

/* This call queues a link for loading. cudart 13 crashes later if a queued link is unregistered,
 * and without the call it loads the link when a symbol is first used. cudart 12 needs the call. */
void handle_announce(void **handle, bool lasting) {
  if (lasting || cudart_major() != 13) __cudaRegisterFatBinaryEnd(handle);
}

/* The thread runs none of this binary's code, which may be gone before it ends. */
static bool unregister(void **handle) {
  const struct rdclink_process *process = rdclink_own_state.process;
  if (process && process->has_driver_links)
    return system_run_aside((void *(*)(void *))(uintptr_t)__cudaUnregisterFatBinary,
                            (void *)handle);
  __cudaUnregisterFatBinary(handle);
  return true;
}

void link_destroy(struct rdclink_link *link) {
  if (link->handle && !unregister(link->handle)) return;
  if (link->mapping) munmap(link->mapping, link->mapping_size);
  for (struct rdclink_managed *each = link->managed, *next; each; each = next) {
    next = each->next;
    free(each);
  }
  free(link);
}

/* Version 1 ends the list of sources on the last page, and cannot tell for an image. */
bool link_in_use(const struct rdclink_link *link) {
  const struct rdclink_link_v2 *whole = link_as_v2(link);
  if (whole && (whole->flags & RDCLINK_LINK_USED)) return true;
  if (!link->handle) return false;
  if (whole ? !(whole->flags & RDCLINK_LINK_WATCHED) : link->holder != NULL) return true;
  unsigned char resident = 1;
  return mincore(last_page(link), page_size(), &resident) != 0 || (resident & 1);
}

void link_count_as_used(struct rdclink_link *link) {
  if (link_as_v2(link)) link_as_v2(link)->flags |= RDCLINK_LINK_USED;
  (void)*(volatile char *)last_page(link);
}

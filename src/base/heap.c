/* A link from the cache spends a quarter of its time in faults on fresh pages of the heap. glibc
 * has a tunable against that, but reads it only at start-up. */
#include "base/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void heap_prefer_huge_pages(void) {
  enum { HUGE_PAGE = 2 << 20, RESERVE = 8 * HUGE_PAGE };
  mallopt(M_TOP_PAD, RESERVE);
  mallopt(M_MMAP_THRESHOLD, RESERVE);
  char *start = sbrk(0);
  start += -(uintptr_t)start % HUGE_PAGE;
  /* This grows the heap by the reserve, and touches next to none of it. */
  void *volatile growth = malloc(HUGE_PAGE);
  char *end = sbrk(0);
  if (start < end) madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
  free(growth);
}

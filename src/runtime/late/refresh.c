/* A kernel of rdclink's own copies constants to their mirrors. A plain copy would be slower, and
 * could race: two streams each refresh a mirror, and the slower one brings back an older value. So
 * a thread reads a word of the mirror, then that of the constant, and swaps the second in only if
 * the first is still there. Mostly they are equal, and it writes nothing.
 *
 * The kernel is PTX, so that it runs on every GPU. The driver compiles it once, and caches that. */
#include "runtime/late/refresh.h"

#include <stdatomic.h>

#include "runtime/late/driver.h"

/* A row of blocks for each constant, and a thread for each word of its mirror. A word's other bytes
 * may belong to a neighbour, and keep their values. */
enum { MOST_CONSTANTS = 32, BLOCK_SIZE = 256 };
#define TAKE_BYTE(index, shift)                                                  \
  "add.u64 %a,%offset," #index ";setp.lt.u64 %p,%a,%size;add.u64 %a,%a,%from;\n" \
  "@%p ld.volatile.global.u8 %n,[%a];@%p bfi.b32 %new,%n,%new," #shift ",8;\n"
static const char refresh_code[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry rdclink_refresh_constants(.param .align 8 .b8 constants[768]){\n"
    ".reg .pred %p,%fenced;.reg .b32 %n,%old,%new;.reg .b64 %a,%to,%from,%size,%word,%offset;\n"
    "mov.u64 %a,constants;mov.u32 %n,%ctaid.y;mad.wide.u32 %a,%n,24,%a;\n"
    "ld.param.u64 %to,[%a];ld.param.u64 %from,[%a+8];ld.param.u64 %size,[%a+16];\n"
    "mov.u32 %n,%ctaid.x;mov.u32 %new,%tid.x;mad.lo.u32 %n,%n,256,%new;\n"
    "and.b64 %word,%to,-4;mad.wide.u32 %word,%n,4,%word;sub.u64 %offset,%word,%to;\n"
    "add.u64 %a,%to,%size;setp.ge.u64 %p,%word,%a;@%p ret;\n"
    "ld.volatile.global.u32 %old,[%word];mov.pred %fenced,0;\n"
    "compare:mov.u32 %new,%old;\n"                                    //
    TAKE_BYTE(0, 0) TAKE_BYTE(1, 8) TAKE_BYTE(2, 16) TAKE_BYTE(3, 24) //
    "setp.eq.u32 %p,%new,%old;@%p ret;@!%fenced bra fence;\n"
    "atom.global.cas.b32 %n,[%word],%old,%new;setp.eq.u32 %p,%n,%old;@%p ret;mov.u32 %old,%n;\n"
    "fence:membar.gl;mov.pred %fenced,1;bra compare;}\n";

/* A CUkernel, which serves in every context. NULL if the driver cannot load it. */
static void *refresh_kernel(void) {
  static void *_Atomic kernel;
  void *library = NULL, *made = NULL, *none = NULL;
  if (kernel) return kernel;
  if (DRIVER(cuLibraryLoadData, void **, const void *, void *, void *, unsigned, void *, void *,
             unsigned)(&library, refresh_code, NULL, NULL, 0, NULL, NULL, 0))
    return NULL;
  DRIVER(cuLibraryGetKernel, void **, void *, const char *)
  (&made, library, "rdclink_refresh_constants");
  atomic_compare_exchange_strong(&kernel, &none, made);
  return kernel;
}

/* CUDA_KERNEL_NODE_PARAMS_v2. */
struct kernel_node {
  void *function;
  unsigned grid[3], block[3], shared_size;
  void **arguments, **extra;
  void *kernel, *context;
};

struct batch {
  struct mirrored constants[MOST_CONSTANTS];
  unsigned columns, rows;
};

static struct batch batch_from(mirrored_array constants, size_t first) {
  struct batch batch = {0};
  for (size_t i = first; i < constants.count && batch.rows < MOST_CONSTANTS; i++) {
    const unsigned columns = (unsigned)((constants.items[i].size + 2) / 4 / BLOCK_SIZE + 1);
    if (columns > batch.columns) batch.columns = columns;
    batch.constants[batch.rows++] = constants.items[i];
  }
  return batch;
}

bool refresh_in_stream(mirrored_array constants, void *stream) {
  for (size_t first = 0; first < constants.count; first += MOST_CONSTANTS) {
    struct batch batch = batch_from(constants, first);
    if (DRIVER(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
               unsigned, void *, void **,
               void **)(refresh_kernel(), batch.columns, batch.rows, 1, BLOCK_SIZE, 1, 1, 0, stream,
                        (void *[]){batch.constants}, NULL))
      return false;
  }
  return true;
}

static int add_edge(void *graph, void *from, void *to) {
  return DRIVER(cuGraphAddDependencies, void *, void **, void **, size_t)(graph, &from, &to, 1);
}

typedef ARRAY(void *) graph_nodes;

/* It fails for a node with edges of a special type. The caller releases them. */
static bool list_dependencies(void *node, graph_nodes *nodes) {
  int (*list)(void *, void **, size_t *) =
      DRIVER(cuGraphNodeGetDependencies, void *, void **, size_t *);
  if (list(node, NULL, &nodes->count)) return false;
  nodes->items = (void **)zeroed(nodes->count, sizeof(void *));
  return !nodes->count || !list(node, nodes->items, &nodes->count);
}

/* The first constant that it refreshes; NULL for any other kind of node. */
static const struct mirrored *refreshed_by(void *node) {
  struct kernel_node given = {0};
  void *function = NULL;
  if (DRIVER(cuGraphKernelNodeGetParams_v2, void *, void *)(node, &given)) return NULL;
  DRIVER(cuKernelGetFunction, void **, void *)(&function, refresh_kernel());
  const bool is_ours = given.kernel == refresh_kernel() || (function && given.function == function);
  return is_ours ? given.arguments[0] : NULL;
}

/* An edge that is there already is refused, and does no harm. */
bool refresh_reorder(void *graph, void *node) {
  graph_nodes needs = {0};
  const bool is_listed = list_dependencies(node, &needs);
  if (is_listed)
    EACH (refresh, needs)
      if (refreshed_by(*refresh))
        EACH (other, needs)
          if (!refreshed_by(*other)) add_edge(graph, *other, *refresh);
  RELEASE(needs);
  return is_listed;
}

bool refresh_before_node(mirrored_array constants, void *graph, void *node) {
  for (size_t first = 0; first < constants.count; first += MOST_CONSTANTS) {
    struct batch batch = batch_from(constants, first);
    const struct kernel_node given = {.grid = {batch.columns, batch.rows, 1},
                                      .block = {BLOCK_SIZE, 1, 1},
                                      .arguments = (void *[]){batch.constants},
                                      .kernel = refresh_kernel()};
    void *refresh = NULL;
    if (DRIVER(cuGraphAddKernelNode_v2, void **, void *, void *, size_t,
               const void *)(&refresh, graph, NULL, 0, &given) ||
        add_edge(graph, refresh, node))
      return false;
  }
  return refresh_reorder(graph, node);
}

/* In a captured graph the batches form a chain, so it is the last that shows. */
bool refresh_precedes(mirrored_array constants, void *node) {
  const size_t last = (constants.count - 1) / MOST_CONSTANTS * MOST_CONSTANTS;
  graph_nodes needs = {0};
  bool precedes = false;
  if (list_dependencies(node, &needs))
    EACH (need, needs) {
      const struct mirrored *first = refreshed_by(*need);
      precedes |= first && first->to == constants.items[last].to;
    }
  RELEASE(needs);
  return precedes;
}

/* What the cubins and the PTX of one fatbin define, need and do. LTO IR tells nothing. */
#pragma once

#include "base/map.h"
#include "format/fatbin.h"
#include "format/symbols.h"

struct code {
  symbol_list symbols;    /* each once, from all architectures */
  uint64_t architectures; /* equal for code that was compiled from and for the same ones */
  uint16_t release;       /* of the CUDA that made its machine code, as 132; or 0 */
  bool takes_addresses;   /* of functions */
  bool calls_indirectly;
};

/* Keeps no decompressed code. Sets no `is_state`, which depends on the host code too. */
problem code_read(struct arena *arena, const struct fatbin *fatbin, struct code *code);
/* None if the code is damaged. */
symbol_list fatbin_symbols(struct arena *arena, const struct fatbin *fatbin);
/* Whether it defines the entry point that PTX specifies for launches from the device. */
bool code_is_device_runtime(const struct code *code);

/* For the readers of cubins and of PTX. Starts zeroed but for its first two fields. */
struct code_builder {
  struct arena *arena;
  struct code *code;
  struct map indices;
  struct arch arch; /* of the entry being read */
};
enum { NO_SYMBOL = -1 };

/* Returns its index. A definition replaces a declaration. The name is copied. */
uint32_t code_declare(struct code_builder *builder, struct device_symbol symbol);
/* `brief` holds what is not needed afterwards. */
void code_add_ptx(struct arena *brief, struct bytes ptx, struct code_builder *builder);
/* With 80 for code that was compiled from compute_80. */
void code_note_virtual_arch(struct code_builder *builder, uint32_t number);
void code_note_use(struct code_builder *builder, uint32_t user, uint32_t used);

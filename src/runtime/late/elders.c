/* Objects and pointers that were made before a successor lead into older links, its elders. Those
 * are the links of the circle's binaries, and the earlier successors whose code may have stored an
 * address. The other earlier successors are unloaded, or a hundred plugins would leave a hundred
 * copies of the solver. */
#include "runtime/late/elders.h"

#include "plan/index.h"
#include "runtime/core/alias_names.h"
#include "runtime/core/message.h"
#include "runtime/late/driver.h"
#include "runtime/late/entries.h"
#include "runtime/late/linker.h"

typedef ARRAY(struct rdclink_late *) late_array;

static late_array ancestors_of(const struct rdclink_succession *succession) {
  late_array ancestors = {0};
  for (size_t done = 0; succession; done++) {
    for (size_t i = 0; i < succession->predecessor_count; i++)
      APPEND(ancestors, succession->predecessors[i]);
    succession = done < ancestors.count ? ancestors.items[done]->succession : NULL;
  }
  return ancestors;
}

/* A binary that it served, and for which a name means what it does for `member`. Or NULL. */
static const struct rdclink_state *fellow_in(const struct rdclink_succession *succession,
                                             const struct rdclink_state *member) {
  for (size_t i = 0; i < succession->circle_size; i++) {
    const struct rdclink_state *each = succession->circle[i];
    if (each->link == member->link && each->late == member->late) return each;
  }
  return NULL;
}

elder_symbols elders_with(const struct rdclink_succession *succession,
                          const struct rdclink_binding *copies, size_t count) {
  elder_symbols symbols = {0};
  struct index seen = {0};
  late_array stay = ancestors_of(succession);
  KEEP(each, stay, (*each)->succession->is_lasting && (*each)->succession->has_taken_over);
  for (size_t i = 0; i < count; i++) {
    struct rdclink_state *member = copies[i].provider;
    const struct rdclink_late *late = member->late;
    const char *name = copies[i].name, *in_heir = alias_or_name(succession, member, name);
    APPEND(symbols, (struct elder_symbol){name, late ? alias_in_late(late, member, name) : name,
                                          in_heir, member, NULL});
    EACH (each, stay) {
      const struct rdclink_state *fellow = fellow_in((*each)->succession, member);
      if (!fellow) continue;
      const char *there = alias_in_late(*each, fellow, name);
      const uint64_t key = rdclink_key(there) ^ (uintptr_t)*each;
      if (index_first(&seen, key)) continue;
      index_add(&seen, key, (struct place){0});
      APPEND(symbols, (struct elder_symbol){name, there, in_heir, NULL, *each});
    }
  }
  index_free(&seen);
  RELEASE(stay);
  return symbols;
}

enum rdclink_lookup elder_locate(const struct elder_symbol *symbol, size_t size,
                                 struct rdclink_location *location) {
  if (symbol->member) return symbol->member->locate(symbol->name, size, location);
  return symbol->successor->locate(symbol->successor, symbol->name_in_elder, size, location);
}

/* The driver keeps a load-time link to itself, but makes the same one again. */
static struct cubin code_of_link(const struct rdclink_link *link, const char *name) {
  const uint32_t architecture = driver_architecture();
  if (link->holder && fatbin_serves(link->wrapper.fatbin, architecture) &&
      !setting_is("CUDA_FORCE_PTX_JIT", "1")) {
    const struct cubin image = cubin_in_image(link->wrapper.fatbin, architecture);
    return image.bytes ? cubin_copy(image.bytes, image.size) : image;
  }
  const struct rdclink_late_plan plan = {
      .name = name, .sources = link->wrapper.sources, .source_count = link->source_count};
  return linker_link(&plan, (struct extra_code){0});
}

bool elders_find_claims(const struct rdclink_succession *succession, claim_array *claims) {
  elder_symbols symbols = elders_with(succession, succession->claims, succession->claim_count);
  const struct rdclink_link *linked = NULL;
  struct cubin of_link = {0};
  bool has_all = true;
  EACH (symbol, symbols) {
    struct rdclink_late *late = symbol->member ? symbol->member->late : symbol->successor;
    if (symbol->member && !late && symbol->member->link != linked) {
      free(of_link.bytes);
      linked = symbol->member->link;
      of_link = code_of_link(linked, succession->name);
    }
    const struct cubin code = late ? (struct cubin){late->code(late), 0} : of_link;
    has_all = has_all && code.bytes;
    const struct cubin_variable constant =
        code.bytes ? cubin_find(code, symbol->name_in_elder) : (struct cubin_variable){0};
    if (constant.is_constant)
      APPEND(*claims, (struct claim){*symbol, constant.offset, constant.size});
  }
  free(of_link.bytes);
  RELEASE(symbols);
  return has_all;
}

void elders_retire(const struct rdclink_succession *succession) {
  late_array ancestors = ancestors_of(succession);
  EACH (each, ancestors) {
    (*each)->succession->is_superseded = true;
    if (!(*each)->succession->is_lasting) (*each)->retire(*each, true);
  }
  RELEASE(ancestors);
}

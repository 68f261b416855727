#include "doctor/sources.h"

#include "base/embed.h"
#include "base/file.h"

// clang-format off
#define SOURCES(X)                                                             \
  X(borrower, cu) X(counter, cu) X(heavy, cu) X(left, cu) X(lender, cu)        \
  X(light, cu) X(list_gpus, c) X(lookup, cu) X(model, h) X(proof, h)           \
  X(reader, cu) X(right, cu) X(runner, c) X(solver, cu) X(solver, h)           \
  X(status, h) X(tables, cu)
// clang-format on

#define EMBED_SOURCE(stem, ending) \
  EMBED(doctor_##stem##_##ending, "src/doctor/programs/" #stem "." #ending);
SOURCES(EMBED_SOURCE)

bool doctor_sources_write(struct context *context) {
#define NAME_AND_TEXT(stem, ending) {#stem "." #ending, EMBEDDED(doctor_##stem##_##ending)},
  const struct {
    const char *name;
    struct bytes text;
  } sources[] = {SOURCES(NAME_AND_TEXT)};
  for (size_t i = 0; i < COUNT_OF(sources); i++)
    if (!scratch_write(context, sources[i].name, one_piece(context->arena, sources[i].text)))
      return false;
  return true;
}

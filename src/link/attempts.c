/* A link first takes all that it is given, in the fastest way. Code that nothing uses must not fail
 * it, though, nor harm the rest. Finding such code costs time, so that waits until a link has gone
 * wrong. Every way to try again is in the list below, and the first that applies is taken. */
#include "link/attempts.h"

#include "base/interrupt.h"
#include "inputs/reached.h"
#include "inputs/unused_members.h"
#include "link/apart.h"
#include "link/image.h"
#include "link/lowering.h"

/* Each changes `next`, and returns whether it applies. */
typedef bool retry(const struct link *last, struct link *next);

/* Parts must never fail a link that works whole. */
static bool link_lto_whole(const struct link *last, struct link *next) {
  next->way.lto_is_whole = true;
  return last->failure.in_parts;
}

/* Dead code can fail a link that keeps everything, where nvcc's succeeds. */
static bool drop_dead_code(const struct link *last, struct link *next) {
  next->way.prunes = true;
  next->way.lto_is_whole = false;
  return last->failure.may_be_dead_code;
}

/* The driver cannot link LTO IR, so such a library tries for an image that nobody asked for. */
static bool do_without_image(const struct link *last, struct link *next) {
  next->way.has_no_image = true;
  return last->failure.jobs.count && !role_needs_image(last->request->role) &&
         !last->request->line.no_undefined;
}

static bool start_with(const struct inputs *inputs, struct link *next) {
  next->inputs = inputs;
  next->way = (struct way){0};
  return inputs;
}

/* nvlink takes every member of an archive, and the host linker only those that something uses. */
static bool drop_unused_members(const struct link *last, struct link *next) {
  if (last->request->delivery != DELIVER_WRAPPED || !last->inputs->members.count) return false;
  return start_with(
      inputs_without_unused_members(last->context->arena, last->request, last->inputs), next);
}

static bool leave_unrelated_libraries_out(const struct link *last, struct link *next) {
  if (!last->selection || !role_needs_image(last->request->role)) return false;
  return start_with(inputs_without_unrelated(last), next);
}

/* Their modules are in another image too, which a plain host linker refuses if it meets both. */
static bool add_spare_inputs(const struct link *last, struct link *next) {
  struct arena *arena = last->context->arena;
  if (!last->failure.lacks_symbol || !last->request->spares.count) return false;
  struct request *request = arena_copy(arena, last->request, sizeof *request);
  EACH (path, request->spares)
    link_line_add_input(arena, &request->line, *path, false, (struct word_range){0});
  request->spares.count = 0;
  struct inputs *inputs = inputs_gather(last->context, request);
  inputs_read_libraries(last->context, request, inputs);
  next->request = request;
  return start_with(inputs, next);
}

/* A project's own device link is given no shared libraries. Its host link will see them all. */
static bool leave_to_host_link(const struct link *last, struct link *next) {
  next->way.is_left_to_host_link = true;
  return last->failure.lacks_symbol && last->request->host_link_follows;
}

static const struct {
  retry *apply;
  bool cures_harm; /* so it also follows a link that worked */
} retries[] = {
    {link_lto_whole, false},
    {drop_dead_code, false},
    {do_without_image, false},
    {drop_unused_members, false},
    {leave_unrelated_libraries_out, true},
    {add_spare_inputs, false},
    {leave_to_host_link, false},
};

/* Whether the image serves some module worse than a link of its own would. */
static bool does_harm(const struct link *link) {
  return link->image && link->selection->shares &&
         (link->image->pruned || lowering_is_possible(link));
}

bool attempts_next(struct link *link, bool linked) {
  if (interrupt_signal() || (linked && !does_harm(link))) return false;
  for (size_t i = 0; i < COUNT_OF(retries); i++) {
    struct link next = {link->context, link->request, link->inputs, link->toolkit,
                        .way = link->way};
    if ((linked && !retries[i].cures_harm) || !retries[i].apply(link, &next)) continue;
    *link = next;
    return true;
  }
  return false;
}

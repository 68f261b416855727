/* A link first takes all that it is given, in the fastest way. Code that nothing uses must not fail
 * it, though. Finding such code costs time, so that waits until a link has gone
 * wrong. Every way to try again is in the list below, and the first that applies is taken. */
#include "link/attempts.h"

#include "base/interrupt.h"
#include "inputs/reached.h"
#include "inputs/unused_members.h"
#include "link/image.h"

/* Each changes `next`, and returns whether it applies. */
typedef bool retry(const struct link *last, struct link *next);

/* Which libraries the code needs is a guess, where it is LTO IR or launched from another file. */
static bool take_in_more_libraries(const struct link *last, struct link *next) {
  next->way.uses_all_code = true;
  next->way.drops = DROPS_NOTHING;
  return last->failure.lacks_symbol && last->inputs->has_apart && !last->way.uses_all_code;
}

/* Only its link shows whether LTO IR takes the address of a function, or calls through one. */
static bool take_in_callees(const struct link *last, struct link *next) {
  struct arena *arena = last->context->arena;
  next->way.uses_pointers = true;
  if (!last->image || last->way.uses_pointers) return false;
  if (!last->inputs->has_apart || !last->selection->has_lto_only) return false;
  if (last->image->hides_pointers) return true;
  struct fatbin image;
  struct code code;
  return !fatbin_join(arena, last->image->entries, &image) && !code_read(arena, &image, &code) &&
         (code.takes_addresses || code.calls_indirectly);
}

/* Dead code can fail a link that keeps everything, where nvcc's succeeds. */
static bool drop_dead_code(const struct link *last, struct link *next) {
  next->way.drops = last->failure.cure;
  return last->failure.cure != DROPS_NOTHING;
}

static bool start_with(const struct inputs *inputs, struct link *next) {
  next->gathered = inputs;
  next->way = (struct way){0};
  return inputs;
}

/* nvlink takes every member of an archive, and the host linker only those that something uses. */
static bool drop_unused_members(const struct link *last, struct link *next) {
  if (last->request->delivery != DELIVER_WRAPPED || !last->gathered->members.count) return false;
  if (last->image && !last->archs.are_lacking) return false;
  if (last->failure.jobs.count && !role_needs_image(last->request->role)) return false;
  return start_with(
      inputs_without_unused_members(last->context->arena, last->request, last->gathered), next);
}

/* A library that is in the image for any other reason can still get a link at run time. */
static bool keep_only_needed_libraries(const struct link *last, struct link *next) {
  next->way.only_by_import = true;
  next->way.drops = DROPS_NOTHING;
  return last->selection && last->selection->libraries.count && !last->way.only_by_import;
}

static const char *cause_of(const struct link *link) {
  EACH (job, link->failure.jobs)
    if (job->failure) return job->failure;
  return "it could not start";
}

/* A build that did not ask for LTO itself must not fail for it. */
static bool do_without_lto(const struct link *last, struct link *next) {
  if (!last->request->tries_lto || !last->selection || !last->selection->lto) return false;
  if (last->selection->has_lto_only) return false;
  struct request *request = arena_copy(last->context->arena, last->request, sizeof *request);
  request->tries_lto = request->device.lto = false;
  request->lto_failure = last->failure.lacks_symbol ? "a symbol is undefined" : cause_of(last);
  next->request = request;
  return start_with(last->gathered, next);
}

/* The retries in between give up code, which is worse than giving up LTO. An undefined symbol is
 * hardly LTO's doing, though. */
static bool blame_lto(const struct link *last, struct link *next) {
  return !last->failure.lacks_symbol && do_without_lto(last, next);
}

/* A library may call what its users define. If nvlink could not even say that, it is an error. */
static bool do_without_image(const struct link *last, struct link *next) {
  const struct request *request = last->request;
  next->way = (struct way){.has_no_image = true, .uses_all_code = true};
  if (!last->failure.is_in_code || role_needs_image(request->role)) return false;
  return !request->line.no_undefined || !last->selection->has_lto_only;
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
  next->archs = last->archs;
  return last->failure.lacks_symbol && last->request->host_link_follows;
}

/* A plugin may call the device functions of the program that opens it, as its host code may. No
 * image can hold such a call, so the plugin does without one, and is linked when it is loaded. */
static bool borrow_from_program(const struct link *last, struct link *next) {
  if (!last->failure.lacks_symbol || !role_needs_image(last->request->role)) return false;
  struct request *request = arena_copy(last->context->arena, last->request, sizeof *request);
  request->role.borrows = true;
  next->request = request;
  next->way = (struct way){.has_no_image = true, .uses_all_code = true};
  return !role_needs_image(request->role) && undefined_may_come_later(link_evidence(last));
}

static const struct {
  retry *apply;
  bool may_follow_success;
} retries[] = {
    {take_in_more_libraries, false},
    {take_in_callees, true},
    {blame_lto, false},
    {drop_dead_code, false},
    {drop_unused_members, true},
    {keep_only_needed_libraries, false},
    {do_without_lto, false},
    {do_without_image, false},
    {add_spare_inputs, false},
    {leave_to_host_link, false},
    {borrow_from_program, false},
};

bool attempts_next(struct link *link, bool linked) {
  if (interrupt_signal() || (linked && !link->image)) return false;
  for (size_t i = 0; i < COUNT_OF(retries); i++) {
    struct link next = {link->context, link->request, link->gathered, link->toolkit,
                        .way = link->way};
    if ((linked && !retries[i].may_follow_success) || !retries[i].apply(link, &next)) continue;
    *link = next;
    return true;
  }
  return false;
}

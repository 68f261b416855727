#include "inputs/offload_objects.h"

#include "base/path.h"
#include "inputs/unused_members.h"

static const char refusal[] = "clang's new offload format is not supported";

static void hint_at_cure(struct context *context, const struct request *request) {
  diag_hint(context, "compile with --no-offload-new-driver%s",
            request->command.count ? ", or link with clang's --offload-link" : "");
}

string_list offload_objects_refuse(struct search *search, const struct inputs *inputs,
                                   struct offload_objects objects) {
  struct context *context = search->context;
  struct arena *arena = context->arena;
  const struct request *request = search->request;
  string_list notes = {0}, taken = {0};
  list_append(arena, &taken, objects.taken);
  /* Only a wrapped line shows all that may use a member. */
  const unit_list used = objects.members.count && request->delivery == DELIVER_WRAPPED
                             ? units_in_use(arena, request, inputs, objects.members)
                             : objects.members;
  EACH (member, used) PUSH(arena, taken, member->name);
  if (!taken.count) return notes;
  const struct driver_plan *plan = request->command.count ? search_plan(search) : NULL;
  const bool linked = plan && text_starts(path_name(plan->program), "clang-linker-wrapper");
  EACH (name, taken) {
    if (linked)
      PUSH(arena, notes,
           text_format(arena, "%s: clang links its device code, apart from the image", *name));
    else if (request->command.count && !plan)
      diag_warning(context, "%s: %s, and the compiler may not link it either", *name, refusal);
    else
      diag_error(context, "%s: %s", *name, refusal);
  }
  if (!linked) hint_at_cure(context, request);
  return notes;
}

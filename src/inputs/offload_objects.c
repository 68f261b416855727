/* Some options make clang run clang-linker-wrapper in place of the linker. That links the device
 * code of every object, so it cannot share the work with rdclink. Those options are dropped, unless
 * an object has code that only clang can link. Then all stays with clang, apart from the image. */
#include "inputs/offload_objects.h"

#include "base/path.h"
#include "format/offload.h"
#include "inputs/unused_members.h"

static bool runs_wrapper(const struct driver_plan *plan) {
  return plan && text_starts(path_name(plan->program), "clang-linker-wrapper");
}

/* Beside -fopenmp, an architecture means OpenMP offload, though the build meant it for CUDA. */
static bool starts_wrapper(const char *word) {
  return text_among(word, "--offload-link --offload-new-driver") ||
         text_starts(word, "--offload-arch=") || text_starts(word, "--cuda-gpu-arch=");
}

static index_list find_wrapper_words(struct arena *arena, const struct link_line *line) {
  index_list found = {0};
  for (size_t i = line->driver_end; i < line->words.count; i++)
    if (starts_wrapper(line->words.items[i])) PUSH(arena, found, (uint32_t)i);
  return found;
}

/* A source, another option or a configuration file may start it too. */
static bool wrapper_runs_anyway(struct context *context, const struct driver_plan *plan) {
  string_list question = list_copy(context->arena, plan->question);
  KEEP(word, question, !starts_wrapper(*word));
  return runs_wrapper(driver_plan_of_command(context, question));
}

static const struct offload_object *first_with(offload_object_list objects, unsigned contents) {
  EACH (object, objects)
    if (object->contents & contents) return object;
  return NULL;
}

/* Only a wrapped line shows all that may use a member, and bitcode shows no symbols. */
static bool is_surely_used(const struct search *search, const struct inputs *inputs,
                           const struct offload_object *object) {
  if (object->is_taken || search->request->delivery != DELIVER_WRAPPED) return true;
  struct unit unit = object->unit;
  return unit.elf.elf &&
         units_in_use(search->context->arena, search->request, inputs, (unit_list){&unit, 1, 0})
             .count;
}

static void report_bitcode(struct search *search, const struct inputs *inputs,
                           offload_object_list objects) {
  static const char cause[] = "its device code is in LLVM bitcode, which only clang can link";
  struct context *context = search->context;
  const bool has_command = search->request->command.count;
  const struct offload_object *doubtful = NULL, *lost = NULL;
  EACH (object, objects) {
    if (lost || !(object->contents & OFFLOAD_CUDA_BITCODE)) continue;
    if (is_surely_used(search, inputs, object))
      lost = object;
    else if (!doubtful && !object->unit.elf.elf)
      doubtful = object;
  }
  if (lost && (!has_command || search_plan(search)))
    diag_error(context, "%s: %s", lost->unit.name, cause);
  else if (lost || doubtful)
    diag_warning(context, "%s: %s, and this link may lose it", (lost ? lost : doubtful)->unit.name,
                 cause);
  else
    return;
  diag_hint(context, "compile without -foffload-lto and -flto%s",
            has_command ? ", or link with clang's --offload-link" : "");
}

static const char *reason_for_clang(struct arena *arena, const struct offload_object *theirs) {
  if (!theirs) return "the command asks for that";
  return text_format(arena, "%s has %s", theirs->unit.name,
                     theirs->contents & OFFLOAD_CUDA_BITCODE ? "LLVM bitcode"
                                                             : "offload code that is not CUDA's");
}

/* That loses something only where other device code could have used this, or been used by it. */
static void leave_to_clang(const struct search *search, struct inputs *inputs,
                           const struct offload_object *cuda, const struct offload_object *theirs) {
  struct arena *arena = search->context->arena;
  const struct request *request = search->request;
  KEEP(module, inputs->modules, !(*module)->is_offloaded);
  EACH (member, inputs->members) KEEP(module, member->modules, !(*module)->is_offloaded);
  KEEP(member, inputs->members, member->damage || member->modules.count);
  inputs->has_plain_code = true;
  bool has_partners = inputs->modules.count || request->role.lends || request->role.is_member ||
                      (role_has_companion(request->role) && !request->role.is_separate);
  EACH (library, inputs->named) has_partners |= (*library)->reaches_code;
  if (!has_partners) return;
  diag_warning(search->context, "%s: clang links its device code, since %s", cuda->unit.name,
               reason_for_clang(arena, theirs));
  diag_detail(
      search->context,
      "it can share no device function or variable with another binary, or with nvcc's code");
  diag_hint(
      search->context, "%s",
      theirs && (theirs->contents & OFFLOAD_CUDA_BITCODE)
          ? "compile without -foffload-lto and -flto"
          : "put the CUDA code into a library of its own, and link that without OpenMP offload");
}

void offload_objects_settle(struct search *search, struct inputs *inputs,
                            offload_object_list objects) {
  const struct request *request = search->request;
  const struct offload_object *cuda = first_with(objects, OFFLOAD_CUBINS | OFFLOAD_CUDA_BITCODE),
                              *theirs = first_with(objects, OFFLOAD_CUDA_BITCODE | OFFLOAD_OTHER);
  if (!cuda) return;
  const struct driver_plan *plan = request->command.count ? search_plan(search) : NULL;
  const index_list words = find_wrapper_words(search->context->arena, &request->line);
  /* If the compiler does not tell, its options do. */
  const bool clang_would_link = plan ? runs_wrapper(plan) : words.count != 0;
  if (clang_would_link && (theirs || (plan && wrapper_runs_anyway(search->context, plan)))) {
    leave_to_clang(search, inputs, cuda, theirs);
  } else {
    report_bitcode(search, inputs, objects);
    inputs->wrapper_words = words;
  }
}

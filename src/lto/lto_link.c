/* A link in parts, for one architecture, is a chain of jobs:
 *
 *   survey     nvlink -r -emit-ptx, for each module that has no PTX to read its symbols from
 *   optimize   nvlink -emit-ptx, for each part
 *   assemble   ptxas, for each piece of a part
 *   join       an ordinary link of those cubins, the other modules and the device runtime
 *
 * Pieces that need the offsets of constants wait for a first join without them.
 * The end of each job adds the next ones. Whatever goes wrong leads to nvlink's own link, for
 * that architecture alone. */
#include "lto/lto_link.h"

#include <stdio.h>

#include "base/path.h"
#include "lto/cubin_mode.h"
#include "lto/pieces.h"
#include "lto/placement.h"
#include "lto/tool_flags.h"
#include "lto/verify.h"
#include "nvlink/cache_key.h"
#include "nvlink/schedule.h"

/* Below this much IR, a lone module has nothing to run side by side. */
enum { SMALL_MODULE = 128 << 10, SLOWEST_SHOWN = 5 };

struct step {
  struct nvlink_job job;  /* first, so that a sequel finds the rest */
  size_t index;           /* of its module or part */
  struct lto_piece piece; /* that it compiles */
  enum { PART_WAITS, PART_IS_OPTIMIZED, PART_IS_CUT } progress;
  ARRAY(struct step *) assemblies;
};

struct chain {
  struct context *context;
  struct nvlink_job *link;
  struct nvlink_job result; /* the link, under a key that tells it from a whole one */
  struct nvlink_settings step_settings, result_settings, join_settings;
  struct lto_program program;
  struct lto_flags flags;
  lto_part_list parts;
  ARRAY(struct step *) optimizations, steps, waiting;
  struct placement placement;
  struct literals literals;
  size_t pending;
  bool abandoned;
};

static void abandon(struct schedule *schedule, struct chain *chain, const char *reason) {
  struct context *context = chain->context;
  if (context->verbose || context->timed)
    fprintf(stderr, "rdclink: device LTO for %s is not in parts: %s\n", chain->link->name,
            text_printable(context->arena, reason));
  chain->link->hides_pointers = chain->program.takes_addresses || chain->program.calls_indirectly;
  chain->abandoned = true;
  schedule_drop(schedule, chain);
  schedule_add(schedule, chain->link, NULL, NULL);
}

/* Returns whether the chain goes on. */
static bool step_ended(struct schedule *schedule, struct chain *chain,
                       const struct nvlink_job *job) {
  struct arena *arena = chain->context->arena;
  chain->pending--;
  if (job->failure && !chain->abandoned)
    abandon(schedule, chain,
            text_format(arena, "%s, %s: %s", job->label, job->failure,
                        text_split(arena, job->messages, '\n').items[0]));
  return !chain->abandoned;
}

static struct step *step_create(struct chain *chain, enum job_kind kind, module_list modules,
                                const char *action, const char *label) {
  struct arena *arena = chain->context->arena;
  struct step *step = NEW(arena, struct step);
  step->job = nvlink_job_create(arena, &chain->step_settings, modules, chain->link->arch);
  step->job.kind = kind;
  step->job.label = text_format(arena, "%s: %s %s", step->job.name, action, label);
  list_append(arena, &step->job.flags,
              kind == JOB_ASSEMBLE ? chain->flags.assemble : chain->flags.optimize);
  PUSH(arena, chain->steps, step);
  return step;
}

static void step_start(struct schedule *schedule, struct chain *chain, struct step *step,
                       job_sequel *sequel) {
  chain->pending++;
  schedule_add(schedule, &step->job, sequel, chain);
}

/* A symbol that no module defines is missing from a whole link too, which may take an hour to say
 * so. But that one drops unused machine code, where the join does not. */
static bool failure_is_final(const struct chain *chain, const struct nvlink_job *join) {
  if (chain->link->settings->prune && chain->program.compiled.count) return false;
  const string_list undefined = nvlink_job_undefined(chain->context->arena, join);
  EACH (name, undefined)
    if (map_get(&chain->program.by_name, *name)) return false;
  return undefined.count;
}

static const char *messages_of_steps(const struct chain *chain) {
  struct buffer messages = {.arena = chain->context->arena};
  EACH (step, chain->optimizations) {
    buffer_format(&messages, "%s", (*step)->job.messages);
    EACH (assembly, (*step)->assemblies) buffer_format(&messages, "%s", (*assembly)->job.messages);
  }
  return buffer_text(&messages);
}

static void assembled(struct schedule *schedule, struct nvlink_job *job, void *owner);

static void assemble(struct schedule *schedule, struct chain *chain, struct step *assembly,
                     bool is_closed) {
  if (assembly->piece.moves_registers && !is_closed && !chain->program.compiled.count) {
    if (!chain->abandoned) abandon(schedule, chain, "setmaxnreg needs its kernel compiled whole");
    return;
  }
  if (chain->abandoned) return;
  PUSH(chain->context->arena, assembly->job.flags, is_closed ? "-ewp" : "-c");
  step_start(schedule, chain, assembly, assembled);
}

static void place(struct schedule *schedule, struct chain *chain, struct bytes linked) {
  struct arena *arena = chain->context->arena;
  chain->placement = placement_read(arena, linked);
  EACH (each, chain->waiting) {
    struct step *assembly = *each;
    const struct bytes placed = placement_apply(arena, &chain->placement, assembly->job.input);
    if (placed.size) assembly->job.input = placed;
    assemble(schedule, chain, assembly, placed.size != 0);
  }
  chain->waiting.count = 0;
}

static bytes_list cubins_of_pieces(const struct chain *chain) {
  bytes_list cubins = {0};
  EACH (step, chain->optimizations)
    EACH (assembly, (*step)->assemblies)
      PUSH(chain->context->arena, cubins, (*assembly)->job.entry);
  return cubins;
}

static void joined(struct schedule *schedule, struct nvlink_job *join, void *owner) {
  struct chain *chain = owner;
  join->messages = cubin_mode_filter(chain->context->arena, join->messages);
  if (join->failure && failure_is_final(chain, join)) {
    const struct nvlink_settings *settings = chain->link->settings;
    *chain->link = *join;
    chain->link->settings = settings;
    return;
  }
  if (!join->failure && !placement_holds(chain->context->arena, &chain->placement, join->entry))
    join->failure = "nvlink moved a constant";
  if (!join->failure && !chain->waiting.count)
    join->failure = lto_verify(chain->context->arena, cubins_of_pieces(chain), join->entry);
  if (!step_ended(schedule, chain, join)) return;
  if (chain->waiting.count) {
    place(schedule, chain, join->entry);
    return;
  }
  chain->link->is_in_parts = true;
  chain->link->has_kept_statics = chain->program.keeps_statics;
  chain->link->entry = chain->result.entry = join->entry;
  chain->link->messages = chain->result.messages =
      text_format(chain->context->arena, "%s%s", messages_of_steps(chain), join->messages);
  schedule_store(schedule, &chain->result);
}

/* It passes for the module that it came from, so that messages name that. */
static const struct module *module_of_piece(struct arena *arena, const struct step *assembly,
                                            size_t number) {
  struct bytes entry = fatbin_entry_of_cubin(arena, assembly->job.arch, assembly->job.entry);
  struct fatbin fatbin;
  fatbin_join(arena, (bytes_list){&entry, 1, 0}, &fatbin);
  struct module *module =
      module_copy(arena, module_of_fatbin(arena, fatbin, assembly->piece.origin->file));
  module->id = text_format(arena, "%s_%zu", assembly->piece.origin->id, number);
  return module;
}

static void join(struct schedule *schedule, struct chain *chain) {
  struct arena *arena = chain->context->arena;
  module_list modules = {0};
  EACH (step, chain->optimizations)
    EACH (assembly, (*step)->assemblies) {
      if (!(*assembly)->job.entry.size) continue; /* it is waiting */
      const struct module *module = module_of_piece(arena, *assembly, modules.count);
      PUSH(arena, modules, module);
    }
  EACH (module, chain->program.compiled) PUSH(arena, modules, *module);
  struct step *step = step_create(chain, JOB_LINK, modules, "joining", "the parts");
  step->job.settings = &chain->join_settings;
  step_start(schedule, chain, step, joined);
}

static bool has_pointers_for_others(const struct chain *chain) {
  const bool takes = chain->program.takes_addresses, calls = chain->program.calls_indirectly;
  switch (chain->link->settings->pointers) {
  case POINTERS_CROSS: return takes || calls;
  case POINTERS_CROSS_IF_ONE_SIDED: return takes != calls;
  default: return false;
  }
}

/* nvlink's own link fits every call to its kernel, unless it is also given machine code. Parts must
 * do as well (see cubin_mode.c), unless the user has asked for a number of them, or other binaries
 * need what only parts can give. */
static bool must_fit_calls(const struct chain *chain) {
  const struct nvlink_settings *settings = chain->link->settings;
  const struct lto_program *program = &chain->program;
  if (program->compiled.count || settings->options->lto_parts) return false;
  if (has_pointers_for_others(chain)) return false;
  return !(settings->statics == STATICS_KEEP && program->keeps_statics && program->uses_statics);
}

static void abandon_for_call(struct schedule *schedule, struct chain *chain,
                             const struct lto_piece *piece) {
  struct arena *arena = chain->context->arena;
  abandon(schedule, chain,
          text_format(arena, "a call in %s would need more registers",
                      module_describe(arena, piece->origin)));
}

static void assembled(struct schedule *schedule, struct nvlink_job *job, void *owner) {
  struct chain *chain = owner;
  const struct lto_piece *piece = &((struct step *)job)->piece;
  if (!job->failure) job->failure = cubin_mode_check(job->entry);
  if (!step_ended(schedule, chain, job)) return;
  if (piece->has_kernels && must_fit_calls(chain) && cubin_mode_has_abi_function(job->entry))
    abandon_for_call(schedule, chain, piece);
  else if (!chain->pending)
    join(schedule, chain);
}

static void add_piece(struct schedule *schedule, struct chain *chain, struct step *part,
                      const struct lto_piece *piece) {
  struct arena *arena = chain->context->arena;
  if (chain->abandoned) return;
  if (piece->has_kernels && piece->names_other_code && must_fit_calls(chain)) {
    abandon_for_call(schedule, chain, piece);
    return;
  }
  struct step *assembly =
      step_create(chain, JOB_ASSEMBLE, (module_list){0}, "compiling", piece->label);
  assembly->job.input = piece->ptx;
  assembly->piece = *piece;
  PUSH(arena, part->assemblies, assembly);
  if (piece->closure == PIECE_NEEDS_PLACEMENT)
    PUSH(arena, chain->waiting, assembly);
  else
    assemble(schedule, chain, assembly, piece->closure == PIECE_CLOSED);
}

static void cut_part(struct schedule *schedule, struct chain *chain, struct step *step) {
  const struct nvlink_job *job = &step->job;
  const size_t limit = job->settings->options->lto_parts;
  const struct lto_cutting cutting = {.program = &chain->program,
                                      .part = &chain->parts.items[step->index],
                                      .arch = job->arch,
                                      .in_one_piece = chain->parts.count == limit,
                                      .can_close =
                                          cubin_mode_can_be_whole(&chain->flags, job->arch),
                                      .gathers = !limit,
                                      .literals = &chain->literals};
  lto_piece_list pieces = {0};
  problem failure = lto_pieces_cut(chain->context->arena, &cutting, job->entry, &pieces);
  if (failure) abandon(schedule, chain, failure);
  EACH (piece, pieces) add_piece(schedule, chain, step, piece);
  step->progress = PART_IS_CUT;
}

/* The first part that has a weak symbol compiles it, whichever is optimized first. So a part waits
 * for the earlier ones that may claim one of its own. Returns whether all are cut. */
static bool cut_parts(struct schedule *schedule, struct chain *chain) {
  struct arena brief = {0};
  bool *is_contested = arena_alloc(&brief, chain->program.symbols.count), has_all = true;
  EACH (each, chain->optimizations) {
    struct step *step = *each;
    if (step->progress == PART_IS_CUT || chain->abandoned) continue;
    const lto_symbol_list reached = chain->parts.items[step->index].reached;
    bool is_ready = step->progress == PART_IS_OPTIMIZED;
    EACH (symbol, reached) is_ready = is_ready && !is_contested[(*symbol)->index];
    if (is_ready) cut_part(schedule, chain, step);
    has_all &= is_ready;
    EACH (symbol, reached)
      is_contested[(*symbol)->index] |= !is_ready && (*symbol)->sharing == SHARING_WEAK &&
                                        !(*symbol)->is_claimed && !(*symbol)->is_root;
  }
  arena_free(&brief);
  return has_all;
}

static void optimized(struct schedule *schedule, struct nvlink_job *job, void *owner) {
  struct chain *chain = owner;
  if (!step_ended(schedule, chain, job)) return;
  ((struct step *)job)->progress = PART_IS_OPTIMIZED;
  if (!cut_parts(schedule, chain) || chain->abandoned) return;
  const struct lto_piece literals = {.ptx = literals_piece(chain->context->arena, &chain->literals),
                                     .origin = chain->parts.items[0].modules.items[0],
                                     .label = "strings and tables"};
  if (literals.ptx.size) add_piece(schedule, chain, chain->optimizations.items[0], &literals);
  if (!chain->pending) join(schedule, chain);
}

static bool machine_code_defines(const struct chain *chain, const char *name) {
  const struct module *devrt = chain->link->settings->devrt;
  EACH (module, chain->program.compiled) {
    const struct device_symbol *found = symbols_find(module_symbols(*module), name);
    if (found && symbol_is_visible(found)) return true;
  }
  return devrt && symbols_find(module_symbols(devrt), name);
}

/* Whether the IR names a symbol that nothing in the link defines. */
static bool lacks_symbol(const struct chain *chain) {
  EACH (module, chain->program.modules)
    EACH (item, module->outline.items) {
      const char *name = item->symbol.name;
      if (item->is_shared || !symbol_is_import(&item->symbol)) continue;
      if (!map_get(&chain->program.by_name, name) && !machine_code_defines(chain, name))
        return true;
    }
  return false;
}

/* To fit such a call, ptxas must see every function that it could lead to. */
static problem find_call_through_pointer(const struct chain *chain) {
  struct arena *arena = chain->context->arena;
  EACH (part, chain->parts)
    EACH (symbol, part->reached)
      if ((*symbol)->item->calls_indirectly)
        return text_format(arena, "%s calls through a pointer",
                           symbol_short_name(arena, (*symbol)->item->symbol.name));
  return NULL;
}

/* Only parts keep the statics of functions, so for those no link is too small. */
static bool is_too_small(const struct chain *chain) {
  if (chain->program.keeps_statics && chain->program.uses_statics) return false;
  return must_fit_calls(chain) && !chain->parts.items[0].is_worth_its_cost;
}

static void optimize(struct schedule *schedule, struct chain *chain) {
  struct arena *arena = chain->context->arena;
  problem failure = lto_program_resolve(arena, chain->link, &chain->program);
  if (!failure && chain->link->settings->is_tentative && lacks_symbol(chain)) {
    chain->link->failure = "a symbol may be in a library that was left out";
    chain->link->needs_libraries = chain->abandoned = true;
    return;
  }
  chain->link->has_kept_statics = !failure && !chain->program.uses_statics;
  if (!failure)
    chain->parts = lto_partition(arena, &chain->program, chain->link->settings->options->lto_parts);
  if (!failure && !chain->parts.count) failure = "nothing is used";
  if (!failure && must_fit_calls(chain)) failure = find_call_through_pointer(chain);
  if (!failure && is_too_small(chain)) failure = "there is too little to divide";
  if (failure) {
    abandon(schedule, chain, failure);
    return;
  }
  EACH (part, chain->parts) {
    struct step *step = step_create(chain, JOB_OPTIMIZE, part->modules, "optimizing", part->label);
    step->index = chain->optimizations.count;
    EACH (symbol, part->reached) step->job.work += (int64_t)(*symbol)->item->text_size;
    if (part->serves_machine_code)
      PUSH(arena, step->job.flags, "-r");
    else
      step->job.input = lto_part_selection(arena, part);
    PUSH(arena, chain->optimizations, step);
    step_start(schedule, chain, step, optimized);
  }
}

static void read_module(struct schedule *schedule, struct chain *chain, size_t index,
                        struct bytes ptx) {
  struct arena *arena = chain->context->arena;
  struct lto_module *module = &chain->program.modules.items[index];
  if (!lto_module_read(arena, ptx, chain->link->settings->prune, module))
    abandon(schedule, chain,
            text_format(arena, "%s has a statement that cannot be divided",
                        module_describe(arena, module->module)));
}

static void surveyed(struct schedule *schedule, struct nvlink_job *job, void *owner) {
  struct chain *chain = owner;
  if (!step_ended(schedule, chain, job)) return;
  read_module(schedule, chain, ((struct step *)job)->index, job->entry);
  if (!chain->abandoned && !chain->pending) optimize(schedule, chain);
}

static const struct fatbin_entry *ptx_beside_ir(const struct nvlink_job *link,
                                                const struct module *module) {
  const struct arch arch = nvlink_job_code(link, module)->arch;
  EACH (entry, module->fatbin.entries)
    if (entry->kind == CODE_PTX && arch_equal(entry->arch, arch)) return entry;
  return NULL;
}

/* Before CUDA 13, nvlink -r drops the functions that only other modules call. */
static bool can_keep_functions(const struct chain *chain) {
  return !text_starts(toolkit_release(chain->context, chain->link->settings->toolkit), "12.");
}

static bool can_be_surveyed(const struct chain *chain) {
  EACH (each, chain->program.modules)
    if (!ptx_beside_ir(chain->link, each->module)) return can_keep_functions(chain);
  return true;
}

static void survey(struct schedule *schedule, struct chain *chain, size_t index) {
  struct arena *arena = chain->context->arena, brief = {0};
  const struct module **module = &chain->program.modules.items[index].module;
  const struct fatbin_entry *twin = ptx_beside_ir(chain->link, *module);
  struct bytes ptx;
  if (twin && !fatbin_entry_plain(&brief, twin, &ptx)) {
    read_module(schedule, chain, index, ptx);
  } else {
    struct step *step = step_create(chain, JOB_OPTIMIZE, (module_list){module, 1, 0}, "reading",
                                    module_describe(arena, *module));
    step->index = index;
    PUSH(arena, step->job.flags, "-r");
    step_start(schedule, chain, step, surveyed);
  }
  arena_free(&brief);
}

static problem find_obstacle(struct chain *chain) {
  struct arena *arena = chain->context->arena;
  const struct nvlink_job *link = chain->link;
  struct lto_program *program = &chain->program;
  uint64_t size = 0;
  EACH (module, link->modules) {
    const struct fatbin_entry *entry = nvlink_job_code(link, *module);
    if (entry->kind == CODE_LTO) {
      PUSH(arena, program->modules, (struct lto_module){.module = *module});
      size += entry->plain_size;
    } else {
      PUSH(arena, program->compiled, *module);
    }
  }
  program->keeps_statics = link->settings->statics != STATICS_MAY_FOLD && can_keep_functions(chain);
  const bool is_small = program->modules.count < 2 && size < SMALL_MODULE;
  const bool serves_others =
      program->keeps_statics || link->settings->pointers != POINTERS_STAY_INSIDE;
  if (is_small && !serves_others) return "there is too little to divide";
  if (link->settings->debug) return "it has debug information";
  if (!path_is_program(link->settings->toolkit->ptxas)) return "the toolkit has no ptxas";
  if (!can_be_surveyed(chain)) return "CUDA 12 needs PTX beside the IR for that";
  return lto_flags_find(arena, link, program, &chain->flags);
}

/* The join has no entry of its own in the cache: the result's serves. */
static void derive_settings(struct chain *chain) {
  struct arena *arena = chain->context->arena;
  const struct nvlink_settings *given = chain->link->settings;
  chain->step_settings = chain->result_settings = chain->join_settings = *given;
  chain->join_settings.lto = chain->join_settings.prune = false;
  chain->join_settings.cache = NULL;
  chain->result = *chain->link;
  chain->result.settings = &chain->result_settings;
  if (!given->cache) return;
  chain->step_settings.parts_key = cache_key_of_parts(arena, given);
  chain->result_settings.parts_key = text_format(
      arena, "%slto-parts %zu statics %d pointers %d version 6\n", chain->step_settings.parts_key,
      given->options->lto_parts, (int)given->statics, (int)given->pointers);
}

static void start(struct schedule *schedule, struct chain *chain) {
  problem obstacle = find_obstacle(chain);
  if (obstacle) {
    abandon(schedule, chain, obstacle);
    return;
  }
  derive_settings(chain);
  if (nvlink_job_load(chain->context, &chain->result)) {
    chain->link->is_in_parts = true;
    chain->link->has_kept_statics = chain->program.keeps_statics;
    chain->link->entry = chain->result.entry;
    chain->link->messages = chain->result.messages;
    return;
  }
  for (size_t i = 0; i < chain->program.modules.count && !chain->abandoned; i++)
    survey(schedule, chain, i);
  if (!chain->abandoned && !chain->pending) optimize(schedule, chain);
}

static int compare_seconds(const void *left, const void *right) {
  const struct step *a = *(struct step *const *)left, *b = *(struct step *const *)right;
  return (a->job.seconds < b->job.seconds) - (a->job.seconds > b->job.seconds);
}

static void print_slowest(struct chain *chain) {
  if (chain->abandoned || !chain->steps.count) return;
  size_t ran = 0;
  double seconds = 0;
  EACH (step, chain->steps) {
    ran += (*step)->job.seconds > 0;
    seconds += (*step)->job.seconds;
  }
  fprintf(stderr,
          "rdclink: device LTO for %s in %zu part%s: %zu of %zu jobs ran, for %.1f s in all\n",
          chain->link->name, chain->parts.count, chain->parts.count == 1 ? "" : "s", ran,
          chain->steps.count, seconds);
  SORT(chain->steps, compare_seconds);
  for (size_t i = 0; i < ran && i < SLOWEST_SHOWN; i++)
    fprintf(stderr, "rdclink: %9.1f ms    %s\n", chain->steps.items[i]->job.seconds * 1e3,
            text_printable(chain->context->arena, chain->steps.items[i]->job.label));
}

bool lto_links_run(struct context *context, nvlink_job_list links) {
  struct schedule *schedule = schedule_create(context);
  ARRAY(struct chain *) chains = {0};
  EACH (link, links) {
    const struct nvlink_settings *settings = link->settings;
    if (!settings->lto || settings->options->lto_parts == 1) {
      schedule_add(schedule, link, NULL, NULL);
      continue;
    }
    struct chain *chain = NEW(context->arena, struct chain);
    *chain = (struct chain){.context = context, .link = link};
    PUSH(context->arena, chains, chain);
    start(schedule, chain);
  }
  if (!schedule_run(schedule)) return false;
  if (context->timed)
    EACH (chain, chains) print_slowest(*chain);
  return true;
}

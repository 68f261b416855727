#include <stdio.h>

#include "doctor/print.h"

static void print_versions(struct arena *arena, const struct machine *machine) {
  printf("rdclink " RDCLINK_VERSION "\ntoolkit: CUDA %s, %s\n", machine->toolkit_release,
         text_printable(arena, machine->toolkit->nvcc));
  if (machine->driver_cuda)
    printf("driver: %s, for CUDA %s\n",
           machine->driver_release ? machine->driver_release : "unknown release",
           machine->driver_cuda);
}

/* Returns why nothing can be tried under this heading, or NULL. */
static problem print_heading(struct arena *arena, const struct machine *machine,
                             const struct gpu *gpu) {
  if (!gpu) {
    printf("\nNo GPU: %s\n", machine->no_gpus);
    return machine->no_gpus;
  }
  printf("\nGPU %td: %s, %s\n", gpu - machine->gpus.items, gpu->name,
         arch_text(arena, CODE_SASS, gpu->arch));
  if (gpu->unserved) puts(gpu->unserved);
  return gpu->unserved;
}

static void print_trial(const struct trial *trial, problem already_said) {
  printf("%-10s %-20s %s\n", verdict_name(trial->verdict), trial->proof->name, trial->proof->claim);
  if (trial->cause && trial->cause != already_said) printf("  %s\n", trial->cause);
  if (trial->verdict == VERDICT_FAILED)
    EACH (line, trial->output) printf("  | %s\n", *line);
  if (trial->advice) printf("  hint: %s\n", trial->advice);
}

void examination_print_text(struct arena *arena, const struct examination *examination) {
  const size_t *counts = examination->counts;
  problem already_said = NULL;
  print_versions(arena, examination->machine);
  EACH (trial, examination->trials) {
    if (trial->proof == proofs)
      already_said = print_heading(arena, examination->machine, trial->gpu);
    print_trial(trial, already_said);
  }
  printf("\n%zu failed, %zu not tried", counts[VERDICT_FAILED], counts[VERDICT_NOT_TRIED]);
  if (counts[VERDICT_PASSED]) printf(", %zu passed", counts[VERDICT_PASSED]);
  putchar('\n');
}

/* One run of the program: its memory, its messages and its clock. */
#ifndef RDCLINK_BASE_CONTEXT_H
#define RDCLINK_BASE_CONTEXT_H

#include "base/text.h"

enum exit_status { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

struct context {
  struct arena *arena;
  unsigned errors; /* gather until a checkpoint, so that one run shows them all */
  bool color;
  bool verbose; /* print commands */
  bool dry_run; /* and run or write nothing */
  bool timed;   /* print the passes */
  bool no_warnings;
  double pass_start;   /* in seconds */
  const char *scratch; /* see scratch_path */
};

struct context context_create(struct arena *arena);

/* Returns false, for callers to pass on. */
bool diag_error(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_warning(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);
/* Indented lines under the last message. */
void diag_detail(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_hint(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);

double clock_seconds(void);
/* Ends a named pass. Returns whether the run can go on: no errors, and no interrupt. */
bool pass_end(struct context *context, const char *name);

#endif

/* One run of the program: its memory, its messages and its clock. */
#pragma once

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
  struct buffer *held; /* see diag_hold */
  const char *scratch; /* see scratch_path */
};

struct context context_create(struct arena *arena);

/* Returns false, for callers to pass on. */
bool diag_error(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_warning(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);
/* Indented lines under the last message. */
void diag_detail(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_hint(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);

/* Keeps messages back during an attempt that may be made again in another way. */
void diag_hold(struct context *context);
/* Prints what was kept back, with a file in the scratch folder by its name there. */
void diag_release(struct context *context);
/* Forgets what was kept back, and its errors. */
void diag_discard(struct context *context);

double clock_seconds(void);
/* Ends a named pass. Returns whether the run can go on: no errors, and no interrupt. */
bool pass_end(struct context *context, const char *name);

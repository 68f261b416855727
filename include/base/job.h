/* Child processes, without threads and without a shell. */
#pragma once

#include <sys/types.h>

#include "base/context.h"

struct job {
  string_list command;
  const char *folder;   /* where it runs; NULL for here */
  string_list settings; /* "NAME=value", beside this process's environment */
  bool large_heap;      /* it allocates much, so huge pages save it time */
  bool inherit_output;  /* otherwise both streams are held in `output` */
  struct buffer output;
  int status;    /* its exit status, or 128 plus its signal */
  int signal;    /* that killed it, or 0 */
  pid_t process; /* 0 unless running */
  int pipe;
};
typedef ARRAY(struct job *) job_list;

/* Prints a command on stderr, quoted as a shell would need it. */
void command_print(struct context *context, string_list command);
/* Replaces this process. Returns the status to exit with if that fails. */
int command_exec(struct context *context, string_list command);

bool job_start(struct context *context, struct job *job);
/* Waits until a job ends, a signal comes, or the time is up. After an interrupt no job is left
 * running. */
void jobs_wait(struct context *context, job_list jobs, int milliseconds);
/* Starts one and waits for it. False if it did not run to its own end. */
bool job_run(struct context *context, struct job *job);
/* "exited with status 1", or "was killed by signal 11 (Segmentation fault)". */
const char *job_ending(struct arena *arena, const struct job *job);

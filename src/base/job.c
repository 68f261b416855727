#include "base/job.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/path.h"

enum { STATUS_NOT_RUN = 127, STATUS_SIGNAL = 128 };

void command_print(struct context *context, string_list command) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
  struct buffer line = {.arena = context->arena};
  EACH (word, command) {
    const char *space = word == command.items ? "" : " ";
    if (**word && !(*word)[strspn(*word, plain)])
      buffer_format(&line, "%s%s", space, *word);
    else
      buffer_format(&line, "%s'%s'", space,
                    text_join(context->arena, text_split(context->arena, *word, '\''), "'\\''"));
  }
  fprintf(stderr, "%s\n", buffer_text(&line));
}

static char *const *argument_vector(struct arena *arena, string_list command) {
  char **vector = arena_alloc(arena, (command.count + 1) * sizeof *vector);
  return memcpy(vector, command.items, command.count * sizeof *vector);
}

/* With a full path, execv never falls back to a shell as execvp does. */
static const char *find_program(struct context *context, string_list command) {
  const char *program = path_find_program(context->arena, command.items[0]);
  if (!program) diag_error(context, "cannot run %s: no such program", command.items[0]);
  return program;
}

int command_exec(struct context *context, string_list command) {
  if (context->verbose) command_print(context, command);
  if (context->dry_run) return EXIT_OK;
  const char *program = find_program(context, command);
  if (!program || interrupt_signal()) return STATUS_NOT_RUN;
  execv(program, argument_vector(context->arena, command));
  diag_error(context, "cannot run %s: %s", program, strerror(errno));
  return STATUS_NOT_RUN;
}

/* posix_spawn cannot make a child die with a parent that is killed outright. */
static void become_child(const struct job *job, const char *program, char *const *arguments,
                         int output, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (job->large_heap)
    setenv(
        "GLIBC_TUNABLES",
        "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432:glibc.malloc.mmap_threshold=33554432",
        0);
  EACH (each, job->settings) putenv((char *)*each);
  if (output >= 0) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  if (getppid() == parent && (!job->folder || chdir(job->folder) == 0)) execv(program, arguments);
  dprintf(STDERR_FILENO, "cannot run %s: %s\n", program, strerror(errno));
  _exit(STATUS_NOT_RUN);
}

bool job_start(struct context *context, struct job *job) {
  job->output = (struct buffer){.arena = context->arena};
  job->status = STATUS_NOT_RUN;
  const char *program = find_program(context, job->command);
  if (!program || interrupt_signal()) return false;
  if (job->folder) program = path_absolute(context->arena, program);
  char *const *arguments = argument_vector(context->arena, job->command);
  int ends[2] = {-1, -1};
  const pid_t parent = getpid();
  const pid_t child = job->inherit_output || pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) become_child(job, program, arguments, ends[1], parent);
  if (child < 0) return diag_error(context, "cannot run %s: %s", program, strerror(errno));
  job->process = child;
  job->pipe = ends[0];
  if (!job->inherit_output) {
    close(ends[1]);
    fcntl(job->pipe, F_SETFL, O_NONBLOCK);
  }
  return true;
}

static void read_output(struct job *job) {
  char chunk[4096];
  ssize_t size = -1;
  while (job->pipe >= 0 && (size = read(job->pipe, chunk, sizeof chunk)) > 0)
    buffer_add(&job->output, chunk, (size_t)size);
  if (size != 0) return;
  close(job->pipe);
  job->pipe = -1;
}

static bool reap(struct job *job) {
  int status;
  const bool ended = waitpid(job->process, &status, WNOHANG) == job->process;
  read_output(job);
  if (!ended) return false;
  if (job->pipe >= 0) close(job->pipe);
  job->process = 0;
  job->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  job->status = job->signal ? STATUS_SIGNAL + job->signal : WEXITSTATUS(status);
  return true;
}

void jobs_wait(struct context *context, job_list jobs, int milliseconds) {
  struct pollfd *polled = arena_alloc(context->arena, (jobs.count + 1) * sizeof *polled);
  nfds_t count = 0;
  polled[count++] = (struct pollfd){interrupt_descriptor(), POLLIN, 0};
  EACH (job, jobs)
    if ((*job)->process) polled[count++] = (struct pollfd){(*job)->pipe, POLLIN, 0};
  if (!interrupt_signal()) poll(polled, count, milliseconds);
  char wakeups[64];
  while (read(interrupt_descriptor(), wakeups, sizeof wakeups) > 0) continue;
  EACH (job, jobs)
    if ((*job)->process) reap(*job);
  if (!interrupt_signal()) return;
  interrupt_stop_children();
  EACH (job, jobs) (*job)->process = 0;
}

bool job_run(struct context *context, struct job *job) {
  if (!job_start(context, job)) return false;
  while (job->process) jobs_wait(context, (job_list){&job, 1, 1}, 1000);
  return !interrupt_signal();
}

const char *job_ending(struct arena *arena, const struct job *job) {
  if (!job->signal) return text_format(arena, "exited with status %d", job->status);
  return text_format(arena, "was killed by signal %d (%s)", job->signal, strsignal(job->signal));
}

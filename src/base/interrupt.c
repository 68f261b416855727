#include "base/interrupt.h"

#include <dirent.h>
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

static volatile sig_atomic_t received;
static int wake_pipe[2] = {-1, -1};

static void note_signal(int number) {
  const int saved = errno;
  if (number != SIGCHLD && number != SIGXFSZ) received = number;
  const ssize_t written = write(wake_pipe[1], "", 1);
  (void)written; /* a full pipe wakes the reader too */
  errno = saved;
}

void interrupt_install(void) {
  if (pipe2(wake_pipe, O_CLOEXEC | O_NONBLOCK) != 0) return;
  /* Caught, SIGXFSZ makes a write past the file size limit fail like any other. */
  static const int signals[] = {SIGCHLD, SIGXFSZ, SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
    struct sigaction action;
    sigaction(signals[i], NULL, &action);
    if (action.sa_handler == SIG_IGN && signals[i] != SIGCHLD) continue; /* as under nohup */
    action = (struct sigaction){.sa_flags = SA_RESTART};
    action.sa_handler = note_signal;
    sigaction(signals[i], &action, NULL);
  }
}

int interrupt_signal(void) { return received; }

int interrupt_descriptor(void) { return wake_pipe[0]; }

static long parent_of(const char *process) {
  char path[300], line[512] = "";
  snprintf(path, sizeof path, "/proc/%s/stat", process);
  FILE *file = fopen(path, "re");
  if (!file) return 0;
  const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
  fclose(file);
  return name_end && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : 0;
}

static void signal_children(int number) {
  DIR *processes = opendir("/proc");
  if (!processes) return;
  for (const struct dirent *entry; (entry = readdir(processes));) {
    const long process = strtol(entry->d_name, NULL, 10);
    if (process > 0 && parent_of(entry->d_name) == getpid()) kill((pid_t)process, number);
  }
  closedir(processes);
}

/* A compiler driver does not pass signals on to its linker. As a subreaper this process inherits
 * such orphans, and signals them in the next round. */
void interrupt_stop_children(void) {
  enum { ROUND_MS = 20, PATIENT_ROUNDS = 50 };
  if (!received) return;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (int round = 0;; round++) {
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0) continue;
    if (ended < 0) return;
    signal_children(round < PATIENT_ROUNDS ? SIGTERM : SIGKILL);
    poll(NULL, 0, ROUND_MS);
  }
}

void interrupt_finish(void) {
  if (!received) return;
  signal(received, SIG_DFL);
  raise(received);
}

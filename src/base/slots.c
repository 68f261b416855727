#include "base/slots.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static int64_t available_memory(struct arena *arena) {
  const char *line = strstr(file_first_page(arena, "/proc/meminfo"), "MemAvailable:");
  const int64_t machine = line ? strtoll(strchr(line, ':') + 1, NULL, 10) << 10 : INT64_MAX;
  const int64_t container = strtoll(file_first_page(arena, "/sys/fs/cgroup/memory.max"), NULL, 10);
  return container && container < machine ? container : machine;
}

static const char *jobserver_address(struct arena *arena) {
  const char *flags = getenv("MAKEFLAGS"), *address = NULL;
  EACH (word, text_split(arena, flags ? flags : "", ' '))
    if (text_starts(*word, "--jobserver-auth=") || text_starts(*word, "--jobserver-fds="))
      address = strchr(*word, '=') + 1;
  return address;
}

/* Opening it anew gives a descriptor that can be non-blocking without changing make's. */
static int open_pipe(const char *path, int mode) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode)) return -1;
  return open(path, mode | O_NONBLOCK | O_CLOEXEC);
}

/* make closes its pipe for most commands, whose own files may then get those numbers. Inherited
 * descriptors are the ones that survive exec. */
static int open_inherited(struct arena *arena, const char *number, int mode) {
  const int descriptor = (int)strtol(number, NULL, 10);
  if (descriptor <= STDERR_FILENO || fcntl(descriptor, F_GETFD) != 0) return -1;
  return open_pipe(text_format(arena, "/proc/self/fd/%d", descriptor), mode);
}

static void return_token(struct slots *slots) {
  const ssize_t written = write(slots->write_end, &slots->tokens.data[--slots->tokens.size], 1);
  (void)written; /* if the server is gone, nobody waits for the token */
}

static void close_jobserver(void *resource) {
  struct slots *slots = resource;
  while (slots->tokens.size) return_token(slots);
  if (slots->read_end >= 0) close(slots->read_end);
  if (slots->write_end >= 0) close(slots->write_end);
}

struct slots *slots_open(struct arena *arena, size_t threads) {
  struct slots *slots = NEW(arena, struct slots);
  cpu_set_t cores;
  *slots = (struct slots){
      .limit = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1,
      .memory_left = available_memory(arena),
      .read_end = -1,
      .write_end = -1,
      .tokens = {.arena = arena},
  };
  if (threads) slots->limit = threads;
  const char *address = jobserver_address(arena);
  if (!address) return slots;
  const char *fifo = text_after(address, "fifo:"), *comma = strchr(address, ',');
  if (fifo) {
    slots->read_end = open_pipe(fifo, O_RDONLY);
    slots->write_end = open_pipe(fifo, O_WRONLY);
  } else if (comma) {
    slots->read_end = open_inherited(arena, address, O_RDONLY);
    slots->write_end = open_inherited(arena, comma + 1, O_WRONLY);
  }
  /* A parallel build that lends no slots is already using the other cores. */
  if (slots->read_end < 0 || slots->write_end < 0) slots->limit = 1;
  buffer_add(&slots->tokens, NULL, slots->limit);
  slots->tokens.size = 0;
  arena_defer(arena, close_jobserver, slots);
  return slots;
}

bool slots_take(struct slots *slots, int64_t memory) {
  if (slots->running) {
    if (slots->running >= slots->limit || memory > slots->memory_left) return false;
    if (slots->read_end >= 0) {
      if (read(slots->read_end, &slots->tokens.data[slots->tokens.size], 1) != 1) return false;
      slots->tokens.size++;
    }
  }
  slots->running++;
  slots->memory_left -= memory;
  return true;
}

void slots_give_back(struct slots *slots, int64_t memory) {
  slots->running--;
  slots->memory_left += memory;
  if (slots->tokens.size) return_token(slots);
}

/* A message takes the lock of stderr, and pinning a library takes the loader's. Another thread may
 * hold either while it waits for the process's lock, as one does that opens a CUDA library. So a
 * plan only collects what it has to say and to pin, and that is done once the lock is given up. */
#include "runtime/core/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/loader.h"

bool setting_is(const char *variable, const char *value) {
  const char *setting = getenv(variable);
  return setting && !strcmp(setting, value);
}

bool message_wants_debug(void) { return setting_is("RDCLINK_DEBUG", "1"); }

demangler *message_demangler(void) {
  return (demangler *)(uintptr_t)loader_symbol(RTLD_DEFAULT, "__cxa_demangle");
}

char *message_name(const char *symbol) { return finding_name(symbol, message_demangler()); }

void message_print(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  flockfile(stderr);
  fputs("rdclink: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  fflush(stderr);
  funlockfile(stderr);
  va_end(arguments);
}

void deferred_say(struct deferred *deferred, enum occasion occasion, const char *format, ...) {
  if (deferred->is_fatal || (occasion == SAY_DEBUG && !message_wants_debug())) return;
  if (occasion == SAY_STALE && setting_is("RDCLINK_STALE", "quiet")) return;
  deferred->is_fatal = occasion == SAY_STALE && setting_is("RDCLINK_STALE", "fatal");
  char *line;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&line, format, arguments) < 0) out_of_memory();
  va_end(arguments);
  APPEND(deferred->lines, line);
}

void deferred_finish(struct deferred *deferred) {
  EACH (line, deferred->lines) {
    message_print("%s", *line);
    free(*line);
  }
  if (deferred->is_fatal) {
    message_print("stopping, because RDCLINK_STALE is fatal");
    _exit(1);
  }
  EACH (state, deferred->pins) (*state)->pin();
  RELEASE(deferred->lines);
  RELEASE(deferred->pins);
}

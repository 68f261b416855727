#include "base/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/interrupt.h"

struct context context_create(struct arena *arena) {
  const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return (struct context){
      .arena = arena,
      .color = isatty(STDERR_FILENO) && !(no_color && *no_color) &&
               !(terminal && text_equal(terminal, "dumb")),
      .pass_start = clock_seconds(),
  };
}

struct style {
  const char *lead, *label, *color;
};

PRINTF_LIKE(3, 0)
static void print(const struct context *context, struct style style, const char *format,
                  va_list arguments) {
  const char *text =
      text_printable(context->arena, text_vformat(context->arena, format, arguments));
  const char *line = context->color && *style.label
                         ? text_format(context->arena, "%s\033[1;%sm%s\033[0m%s\n", style.lead,
                                       style.color, style.label, text)
                         : text_format(context->arena, "%s%s%s\n", style.lead, style.label, text);
  if (context->held)
    buffer_format(context->held, "%s", line);
  else
    fputs(line, stderr);
}

#define PRINT(...)                                                  \
  do {                                                              \
    va_list arguments;                                              \
    va_start(arguments, format);                                    \
    print(context, (struct style){__VA_ARGS__}, format, arguments); \
    va_end(arguments);                                              \
  } while (0)

bool diag_error(struct context *context, const char *format, ...) {
  context->errors++;
  PRINT("rdclink: ", "error: ", "31");
  return false;
}

void diag_warning(struct context *context, const char *format, ...) {
  if (!context->no_warnings) PRINT("rdclink: ", "warning: ", "35");
}

void diag_detail(struct context *context, const char *format, ...) {
  if (context->errors || !context->no_warnings) PRINT("  ", "", "");
}

void diag_hint(struct context *context, const char *format, ...) {
  if (context->errors || !context->no_warnings) PRINT("  ", "hint: ", "36");
}

void diag_hold(struct context *context) {
  context->held = NEW(context->arena, struct buffer);
  context->held->arena = context->arena;
}

void diag_release(struct context *context) {
  const char *text = context->held ? buffer_text(context->held) : "";
  const char *scratch =
      context->scratch ? text_format(context->arena, "%s/", context->scratch) : NULL;
  for (const char *found; scratch && (found = strstr(text, scratch));
       text = found + strlen(scratch))
    fwrite(text, 1, (size_t)(found - text), stderr);
  fputs(text, stderr);
  context->held = NULL;
}

void diag_discard(struct context *context) {
  context->held = NULL;
  context->errors = 0;
}

double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool pass_end(struct context *context, const char *name) {
  const double now = clock_seconds();
  if (context->timed)
    fprintf(stderr, "rdclink: %9.1f ms  %s\n", (now - context->pass_start) * 1e3, name);
  context->pass_start = now;
  return !context->errors && !interrupt_signal();
}

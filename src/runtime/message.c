/* Everything that the registration code says. Each message is one line. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/runtime.h"

static bool setting_is(const char *variable, const char *value) {
  const char *setting = getenv(variable);
  return setting && !strcmp(setting, value);
}

__attribute__((format(printf, 1, 0))) static void print_line(const char *format,
                                                             va_list arguments) {
  flockfile(stderr);
  fputs("rdclink: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  fflush(stderr);
  funlockfile(stderr);
}

void message_print(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line(format, arguments);
  va_end(arguments);
}

static void stop_if_asked(void) {
  if (!setting_is("RDCLINK_STALE", "fatal")) return;
  message_print("stopping, because RDCLINK_STALE is fatal");
  _exit(1);
}

void message_stale(const char *format, ...) {
  if (setting_is("RDCLINK_STALE", "quiet")) return;
  va_list arguments;
  va_start(arguments, format);
  print_line(format, arguments);
  va_end(arguments);
  stop_if_asked();
}

void message_planner(const struct rdclink_state_v2 *planner) {
  if (setting_is("RDCLINK_DEBUG", "1"))
    message_print("%s has the newest registration code, and plans",
                  name_of_file(object_name_of(planner)));
}

void message_joined(const struct node *member) {
  if (!setting_is("RDCLINK_DEBUG", "1")) return;
  const struct planned_link *link = member->link;
  if (link->is_late)
    message_print("%s gets a late link, bound to %zu of the variables of other links", member->name,
                  link->bindings.count);
  else if (link->holder == member)
    message_print("%s uses its own image: it is up to date", member->name);
  else if (link->holder)
    message_print("%s joins the image of %s: its device code is unchanged", member->name,
                  link->holder->name);
  else
    message_print("%s joins the load-time link of %s: no image that is up to date covers all of it",
                  member->name, link->members.items[0]->name);
}

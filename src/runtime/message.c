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

void message_joined(const struct plan *plan, const struct node *member) {
  if (!setting_is("RDCLINK_DEBUG", "1")) return;
  const char *name = node_name(member);
  if (plan->holder == member)
    message_print("%s uses its own image: it is up to date", name);
  else if (plan->holder)
    message_print("%s joins the image of %s: its device code is unchanged", name,
                  node_name(plan->holder));
  else if (plan->stale_holder)
    message_print("%s joins the load-time link of %s: the image of %s is out of date", name,
                  node_name(plan->newcomer), node_name(plan->stale_holder));
  else
    message_print("%s joins the load-time link of %s: no image with its cudart covers all of it",
                  name, node_name(plan->newcomer));
}

/* The binary that a user would name as the other side. */
static const struct node *side_of(const struct plan *plan, const struct node *blocker) {
  const struct rdclink_link *link = blocker->state->link;
  const struct node *side = blocker;
  FOR_NODES (node, plan->process) {
    if (!node->table || node->state->link != link) continue;
    if (node->table == link->holder) return node;
    if (side == blocker) side = node;
  }
  return side;
}

void message_refused(const struct plan *plan, const struct node *refused) {
  const struct node *blocker = plan->blocker;
  const char *name = node_name(refused), *library = node_name(blocker);
  if (!blocker->table) {
    message_print("the kernels of %s will fail: it depends on %s, which a newer rdclink built. "
                  "Rebuild it with that release",
                  name, library);
  } else if (blocker->state->cudart != refused->state->cudart) {
    message_print("the kernels of %s will fail: it needs the device variables of %s, which has "
                  "another cudart. Link both with the same libcudart.so",
                  name, library);
  } else if (!blocker->state->link) {
    message_print("the kernels of %s will fail: it depends on %s, which was refused", name,
                  library);
  } else if (plan->stale_holder && plan->stale_holder->state->link) {
    const char *holder = node_name(plan->stale_holder);
    message_print("the kernels of %s will fail: %s has other device code than the image of %s, "
                  "which is already in use. Relink %s",
                  name, plan->stale_library, holder, holder);
    stop_if_asked();
  } else {
    message_print("the kernels of %s will fail: it would get a second copy of the device variables "
                  "of %s, which are in use in the %s of %s. Open it before the GPU is used, or put "
                  "both in one up-to-date group (rdclink_group, rdclink group)",
                  name, library, blocker->state->link->holder ? "image" : "load-time link",
                  node_name(side_of(plan, blocker)));
  }
}

void message_clash(const struct clash *clash, const struct node *refused) {
  message_print("the kernels of %s will fail: %s and %s each have their own module %s. Rebuild "
                "both, and compile that source into one library only",
                node_name(refused), node_name(clash->first), node_name(clash->second), clash->id);
}

void message_newer(const struct node *node) {
  message_print("%s was built by a newer rdclink than a library that it uses, whose code cannot "
                "read its table. Rebuild the library with that release",
                node_name(node));
}

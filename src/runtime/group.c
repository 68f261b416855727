/* A group's library is made from its finished members, so they cannot be linked against it. It is
 * opened when the first module of a member, or of one of its dependencies, arrives. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/runtime.h"

struct request {
  char *member, *group;
};

static bool open_in_folder(const char *neighbour, const char *relative) {
  char *path;
  const int folder_length = (int)(name_of_file(neighbour) - neighbour);
  if (asprintf(&path, "%.*s%s", folder_length, neighbour, relative) < 0) return false;
  const bool opened = dlopen(path, RTLD_NOW | RTLD_NODELETE);
  free(path);
  return opened;
}

/* Where the build put it, beside the member as it is installed, or on the loader's path. */
static void open_group(const struct request *request) {
  const char *file = name_of_file(request->group);
  char *member = realpath(*request->member ? request->member : "/proc/self/exe", NULL);
  if (!(member && (open_in_folder(member, request->group) || open_in_folder(member, file))) &&
      !dlopen(file, RTLD_NOW | RTLD_NODELETE))
    message_stale("cannot open %s, the group of %s, so the driver links it at each start: put the "
                  "group beside it",
                  file, member ? member : request->member);
  dlerror();
  free(member);
}

static struct request next_request(void) {
  struct request request = {0};
  struct process process;
  atomic_uint *lock = process_lock();
  const bool scanned = process_scan(&process);
  for (size_t i = 0; scanned && i < process.node_count; i++) {
    const struct node *node = &process.nodes[i];
    if (!node->table || !node->table->group || (node->state->status & RDCLINK_GROUP_SOUGHT))
      continue;
    node->state->status |= RDCLINK_GROUP_SOUGHT;
    if (group_of(&process, node, true)) continue;
    request.member = strdup(node->path);
    request.group = strdup(table_part(node->table, node->table->group));
    break;
  }
  process_unlock(lock);
  process_free(&process);
  return request;
}

void groups_open(void) {
  for (bool more = true; more;) {
    const struct request request = next_request();
    more = request.member && request.group;
    if (more) open_group(&request);
    free(request.member);
    free(request.group);
  }
}

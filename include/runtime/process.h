/* A snapshot of the loaded objects, their tables and who depends on whom. */
#ifndef RDCLINK_RUNTIME_PROCESS_H
#define RDCLINK_RUNTIME_PROCESS_H

#include <link.h>

#include "abi/state_v1.h"

enum mark {
  MARK_PROGRAM = 1 << 0,   /* the executable */
  MARK_PERMANENT = 1 << 1, /* loaded at start-up */
  MARK_NEWER = 1 << 2,     /* has a table that this code cannot read */
  MARK_TRIED = 1 << 3,     /* its image has been considered */
  MARK_MEMBER = 1 << 4,    /* registers with the link being planned */
  MARK_NEEDED = 1 << 5,    /* its code is in that link */
  MARK_SCRATCH = 1 << 6,
};

/* A loaded object. One with several tables has a node for each. */
struct node {
  const struct rdclink_table *table; /* NULL if it has none */
  struct rdclink_state *state;
  const char *path;
  uint64_t names[2]; /* hashes of its soname and file name */
  unsigned marks;
};

struct edge {
  struct node *user, *dependency;
  uint64_t name; /* hash of the name that the user asked for */
  bool inferred; /* the user can do without it */
};

struct process {
  struct node *nodes;
  size_t node_count, node_capacity;
  struct edge *edges;
  size_t edge_count, edge_capacity;
  struct node **by_name; /* open addressing */
  size_t name_capacity;
};

#define FOR_NODES(each, process)                                                                   \
  for (struct node *each = (process)->nodes; each < (process)->nodes + (process)->node_count;      \
       each++)

enum direction { TO_DEPENDENCIES, TO_USERS };

/* loader.c */
/* Takes the lock of the process, and returns it for process_unlock. */
atomic_uint *process_lock(void);
void process_unlock(atomic_uint *lock);
/* Lists the nodes, and the edges by name only. False if memory ran out. */
bool process_scan(struct process *process);
void process_free(struct process *process);
/* Whether the library called `file` is loaded and has these bytes, probably at `address`. */
enum presence { LIBRARY_ABSENT, LIBRARY_DIFFERS, LIBRARY_MATCHES };
enum presence process_find_bytes(const char *file, uint64_t address, const void *bytes,
                                 size_t size);
/* Whether this is a table of the executable. */
bool process_is_program(const struct rdclink_table *table);
uint64_t name_hash(const char *path);
const char *name_of_file(const char *path);

/* graph.c */
/* Scans, and resolves the edges. */
bool process_read(struct process *process);
struct node *process_find(const struct process *process, const char *file);
void process_spread(struct process *process, enum mark mark, enum direction direction);
void process_unmark(struct process *process, unsigned marks);
/* Leaves MARK_SCRATCH on exactly `start` and what it reaches. */
void process_reach(struct process *process, struct node *start, enum direction direction);
const char *node_name(const struct node *node);
const struct rdclink_image *node_image(const struct node *node);
/* The image's record of this node's library; with `fresh`, only one that still matches. */
const struct rdclink_library *image_record(const struct node *holder, const struct node *node,
                                           bool fresh);
/* The loaded group of a member, or NULL. */
struct node *group_of(const struct process *process, const struct node *member, bool fresh);

#endif

#pragma once

#include "runtime/core/own.h"

/* A capture that is going on in a stream. `graph` is NULL if none is. */
struct capture {
  void *graph;
  uint64_t id;
};
struct capture capture_in(void *stream);

/* This binary has put a kernel into a graph; or with no graph, has let go of it for good. */
void holds_add(const void *kernel, struct capture capture);
/* It has given a kernel to a node whose graph is not known. */
void holds_add_unless_held(const void *kernel);
/* It has set an attribute of a kernel. */
void holds_note_setting(const void *kernel, int attribute, int value);
void holds_forget(void);

enum hold { NOT_HELD, HELD_BY_GRAPH, HELD_FOR_GOOD };
/* These ask all the loaded binaries. */
enum hold holds_on(bool (*is_of_interest)(const void *kernel, void *context), void *context,
                   const void **kernel);
/* Gives the settings of a kernel to another, which takes its place. */
void holds_copy_settings(const void *kernel, const void *heir);

/* What doctor tries. */
#pragma once

#include "base/arena.h"

struct proof {
  const char *name;
  const char *claim;
  const char *command;    /* a program of recipes.c, and the steps that programs/runner.c takes */
  const char *advice;     /* for a machine on which it fails */
  const char *also_needs; /* a file of recipes.c that the command does not name, or NULL */
  bool loads_eagerly;
};

/* The first is the control. Where it fails, the others would say nothing about rdclink. */
extern const struct proof proofs[];
extern const size_t proof_count;

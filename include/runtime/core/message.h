#pragma once

#include "abi/state.h"
#include "plan/finding.h"

/* Whether the environment variable has this value. */
bool setting_is(const char *variable, const char *value);
/* One message on stderr. Call it without the lock. */
void message_print(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool message_wants_debug(void);
/* NULL in a process without C++. Call these two without the lock. */
demangler *message_demangler(void);
/* A symbol as its source has it, for the caller to free. */
char *message_name(const char *symbol);

/* What must wait until the lock is given up. Starts zeroed. */
struct deferred {
  ARRAY(char *) lines;
  bool is_fatal;
  ARRAY(struct rdclink_state *) pins;
};

/* RDCLINK_STALE governs the second, and RDCLINK_DEBUG the third. */
enum occasion { SAY_ALWAYS, SAY_STALE, SAY_DEBUG };
void deferred_say(struct deferred *deferred, enum occasion occasion, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Prints, pins and frees. */
void deferred_finish(struct deferred *deferred);

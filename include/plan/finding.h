#pragma once

#include "plan/graph.h"

enum finding_kind {
  FINDING_NONE,
  FINDING_STALE,     /* the image of `node` has old code of the library `name` */
  FINDING_LEFT_OUT,  /* `node` does without the module `second`, since nothing defines `first` */
  FINDING_AMBIGUOUS, /* `node` has the hook `first`, which both `second` and `name` define */
  FINDING_UNSET,     /* `node` reads `first`, a copy of `second` that nothing sets */
  FINDING_DROPPED,   /* `node` names `first`, which an image in use has dropped */
  /* With the rest, `node` is refused. */
  FINDING_UNDEFINED,  /* `first`; `name` is an outdated dependency, or NULL */
  FINDING_DUPLICATE,  /* `first` and `second` */
  FINDING_TWO_COPIES, /* of a variable: `first` and `second` */
  FINDING_FULL_BANK,
  FINDING_ONLY_LTO,         /* `first` */
  FINDING_UNREADABLE,       /* `first` */
  FINDING_BORROWED_CHANGED, /* `first` has a copy of code that has changed */
  FINDING_AFTER_REFUSED,    /* `first` */
  /* With these, function pointers may pass between it and a link that it cannot join. */
  FINDING_CALLBACK_FIXED, /* no successor can take over from the binary `first` */
  FINDING_CALLBACK_LTO,   /* device LTO hides the pointers of the binary `first` */
  FINDING_OLD_POINTER,    /* a plain one may lead to old code that needs `first` */
  FINDING_OLD_CONSTANT,   /* the same, where another image has a claim on the place of that constant
                           */
  /* With these it needs the variable `first`, which can be neither joined nor bound. */
  FINDING_OTHER_CUDART,
  FINDING_CANNOT_BIND,  /* the binary `second` has no stand-ins for cudart, or adopted modules */
  FINDING_UNKNOWN_CODE, /* the symbols of the module `second` are not known */
  FINDING_HIDDEN,       /* its library, which nvcc linked, does not export it */
  FINDING_NO_MIRRORS,   /* the binary `second` is from release 1.1.0 */
};

struct finding {
  enum finding_kind kind;
  struct node *node;
  struct place first, second;
  const char *name;
  bool bars; /* `node` keeps its link, but its launches fail */
};
typedef ARRAY(struct finding) finding_array;

#define finding_is_refusal(finding) ((finding)->kind >= FINDING_UNDEFINED && !(finding)->bars)

/* As __cxa_demangle. */
typedef char *demangler(const char *name, char *buffer, size_t *length, int *status);
/* What fails, why and the cure, in a line each, for the caller to free. `demangle` may be NULL. */
char *finding_text(const struct finding *finding, demangler *demangle);
/* The same for the name of a symbol. */
char *finding_name(const char *symbol, demangler *demangle);

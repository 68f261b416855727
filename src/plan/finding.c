/* The planner prints nothing. It returns findings, which are facts: a kind, a binary, and up to two
 * symbols. The registration code and `check` both put them into words here, so that what `check`
 * predicts is what the program says:
 *
 *   the kernels of libleft.so will fail
 *     it depends on libcounter.so, which was refused
 *     hint: see the message about that */
#include "plan/finding.h"

#include <stdio.h>
#include <string.h>

/* nvcc puts __nv_static_, the length of the module's id and that id before a local name. */
char *finding_name(const char *symbol, demangler *demangle) {
  static const char prefix[] = "__nv_static_";
  if (!strncmp(symbol, prefix, sizeof prefix - 1)) {
    const char *rest = symbol + sizeof prefix - 1;
    size_t length = 0;
    for (; *rest >= '0' && *rest <= '9'; rest++) length = 10 * length + (size_t)(*rest - '0');
    if (strlen(rest) > 2 && strlen(rest) - 2 > length) symbol = rest + length + 2;
  }
  char *plain = demangle && !strncmp(symbol, "_Z", 2) ? demangle(symbol, NULL, NULL, NULL) : NULL;
  return plain ? plain : memcpy(zeroed(strlen(symbol) + 1, 1), symbol, strlen(symbol));
}

static void put_symbol(FILE *text, struct place place, demangler *demangle) {
  char *name = finding_name(place.module == WHOLE ? "" : place_name(place), demangle);
  if (place.module == WHOLE)
    fputs("device variables", text);
  else if (place.symbol == WHOLE)
    fprintf(text, "module %s", name);
  else if (!place_symbol(place)->name)
    fprintf(text, "an inline function or template of module %s", name);
  else
    fputs(name, text);
  free(name);
}

/* The binary that a user would name for the link in which a variable lives. */
static void put_home(FILE *text, const struct planned_link *link) {
  if (!link)
    fputs("a library that nvcc linked", text);
  else if (link->holder)
    fprintf(text, "the image of %s", link->holder->name);
  else
    fprintf(text, "the load-time link of %s", link->members.items[link->members.count - 1]->name);
}

/* In these, %n is the node, %x the name, %1 and %2 the symbols, %a and %b their binaries, %h
 * the home of the first, and %u why its table is unreadable. */
#define WHY "\n  "
#define HINT "\n  hint: "
#define REFUSED "the kernels of %n will fail" WHY
#define IN_USE REFUSED "it needs %1 of %a, in use in %h" WHY
#define OR_EARLIER "open %n before the GPU is used"
#define CROSSING \
  REFUSED "calls through function pointers may pass between it and an image in use" WHY
static const char *const patterns[] = {
    [FINDING_STALE] =
        "%x has other device code than the image of %n, so the driver links it at each start: "
        "relink %n",
    [FINDING_LEFT_OUT] =
        "the kernels of %2 of %n will fail" WHY
        "no loaded library defines the device symbol %1, which an unused kernel needs" HINT
        "remove that kernel, or link an up-to-date image",
    [FINDING_AMBIGUOUS] =
        "the kernels of %n will fail from now on" WHY
        "they call %1, which both %b and %x define" HINT
        "open only one of those, or launch these kernels from each plugin's own code",
    [FINDING_UNSET] =
        "the kernels of %n read zeros from %1" WHY
        "it and %b each have their own copy, from a static library, and only %b sets one up" HINT
        "initialize that library in each, or link it into one shared library that both use",
    [FINDING_DROPPED] =
        "%n cannot use %1" WHY "the image of %a, which is in use, has dropped it as unused" HINT
        "link %a with -Xnvlink -ignore-host-info",
    [FINDING_UNDEFINED] =
        REFUSED "no loaded library defines the device symbol %1, which %a needs" HINT
                "link %a with the library that does, or open that with RTLD_GLOBAL",
    [FINDING_DUPLICATE] = REFUSED "it needs code of %a and of %b, and each has its own %1" HINT
                                  "keep one definition, or make each static",
    [FINDING_TWO_COPIES] =
        REFUSED "it needs %1 of both %a and %b, which were opened apart and each have their "
                "own" HINT "open the first with RTLD_GLOBAL, or open %n before them",
    [FINDING_FULL_BANK] =
        REFUSED "the constant bank is full, since the code that it needs has over 64 KiB of "
                "__constant__ variables" HINT "make some of them __device__",
    [FINDING_ONLY_LTO] =
        REFUSED "%a holds only LTO IR, which the driver cannot link, and no image covers "
                "both" HINT "link %n with --resolve, or link the program with rdclink",
    [FINDING_UNREADABLE] = REFUSED "it depends on %a, whose rdclink table %u",
    [FINDING_BORROWED_CHANGED] = REFUSED
    "a library whose device variables %a uses has other device code now" HINT "relink %a",
    [FINDING_AFTER_REFUSED] =
        REFUSED "it depends on %a, which was refused" HINT "see the message about that",
    [FINDING_OTHER_CUDART] = REFUSED "it needs %1 of %a, which has another cudart" HINT
                                     "link both with the same libcudart.so",
    [FINDING_CANNOT_BIND] =
        IN_USE "%b cannot be bound to it: it has a static cudart, or registers the modules of a "
               "library without a table" HINT
               "link %b with the shared cudart and its libraries with rdclink, or " OR_EARLIER,
    [FINDING_UNKNOWN_CODE] =
        IN_USE "the symbols of %b are not known: it has only LTO IR, or a library of it has "
               "changed" HINT "link %b and %n again, %n with --resolve, or " OR_EARLIER,
    [FINDING_HIDDEN] =
        IN_USE "that library does not export it, so its address cannot be had" HINT
               "link the device code that uses it into that library, or link that with rdclink",
    [FINDING_NO_MIRRORS] =
        IN_USE "%b was linked by rdclink 1.1.0, and cannot mirror a __constant__" HINT
               "link %b again, or " OR_EARLIER,
    [FINDING_CALLBACK_FIXED] =
        CROSSING "%a cannot give up its kernels for a new image: it has a static cudart or "
                 "another, or was not linked by this rdclink" HINT
                 "link %a with this rdclink and the shared cudart, or " OR_EARLIER,
    [FINDING_CALLBACK_LTO] =
        CROSSING "device LTO has made those of %a work only in its own image" HINT
                 "compile %a for sm_XX as well as lto_XX and link it with --lto-parts 1000, or "
                 "make both members of one group",
    [FINDING_OLD_POINTER] =
        CROSSING "a plain pointer that exists already may lead to %1 of %a, which works only in "
                 "its old image" HINT "make that function virtual, or keep __shared__ variables "
                 "out of it and compile with -Xptxas --disable-optimizer-constants, or " OR_EARLIER,
    [FINDING_OLD_CONSTANT] = CROSSING
    "plain pointers that exist already lead into two images, and one of them reads %1 of %a" HINT
    "make that __device__, or " OR_EARLIER,
};

static const char *pattern_of(const struct finding *finding) {
  if (finding->kind != FINDING_UNDEFINED || !finding->name) return patterns[finding->kind];
  return REFUSED "%a needs the device symbol %1, and %x cannot lend any, since it was linked "
                 "by rdclink 1.0.0" HINT "link %x again";
}

char *finding_text(const struct finding *finding, demangler *demangle) {
  char *line = NULL;
  size_t size;
  FILE *text = open_memstream(&line, &size);
  if (!text) return zeroed(1, 1);
  for (const char *at = pattern_of(finding); *at; at++) {
    if (*at != '%') {
      fputc(*at, text);
      continue;
    }
    const char field = *++at;
    const struct place place = field == '2' || field == 'b' ? finding->second : finding->first;
    if (field == 'n' || field == 'x')
      fputs(field == 'n' ? finding->node->name : finding->name, text);
    else if (field == 'a' || field == 'b')
      fputs(place.node->name, text);
    else if (field == 'u')
      fputs(place.node->unreadable, text);
    else if (field == 'h')
      put_home(text, place.node->link);
    else
      put_symbol(text, place, demangle);
  }
  fclose(text);
  return line;
}

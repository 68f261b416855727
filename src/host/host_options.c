#include "host/host_options.h"

static const struct host_option driver_options[] = {
    {"-o", HOST_NEXT | HOST_JOINED, HOST_OUTPUT},
    {"--output", HOST_NEXT | HOST_EQUALS, HOST_OUTPUT},
    {"-l", HOST_NEXT | HOST_JOINED, HOST_LIBRARY},
    {"-L", HOST_NEXT | HOST_JOINED, HOST_LIBRARY_PATH},
    {"-z", HOST_NEXT, HOST_KEYWORD},
    {"-rpath", HOST_NEXT, HOST_RPATH},
    {"-Wl,", HOST_JOINED, HOST_LINKER_LIST},
    {"-Xlinker", HOST_NEXT, HOST_LINKER_WORD},
    {"-shared", HOST_FLAG, HOST_SHARED},
    {"--shared", HOST_FLAG, HOST_SHARED},
    {"-static", HOST_FLAG, HOST_STATIC},
    {"-static-pie", HOST_FLAG, HOST_STATIC},
    {"--sysroot", HOST_NEXT | HOST_EQUALS, HOST_SYSROOT},
    {"--target", HOST_EQUALS, HOST_TARGET},
    {"-target", HOST_NEXT, HOST_TARGET},
    {"--gcc-toolchain", HOST_NEXT | HOST_EQUALS, HOST_TARGET},
    {"-c", HOST_FLAG, HOST_NOT_A_LINK},
    {"-S", HOST_FLAG, HOST_NOT_A_LINK},
    {"-E", HOST_FLAG, HOST_NOT_A_LINK},
    {"-M", HOST_FLAG, HOST_NOT_A_LINK},
    {"-MM", HOST_FLAG, HOST_NOT_A_LINK},
    {"-r", HOST_FLAG, HOST_NOT_A_LINK},
    {"-fsyntax-only", HOST_FLAG, HOST_NOT_A_LINK},
    {"-###", HOST_FLAG, HOST_NOT_A_LINK},
    {"--version", HOST_FLAG, HOST_NOT_A_LINK},
    {"--help", HOST_FLAG, HOST_NOT_A_LINK},
    {"-dumpversion", HOST_FLAG, HOST_NOT_A_LINK},
    {"-dumpmachine", HOST_FLAG, HOST_NOT_A_LINK},
    {"-T", HOST_NEXT | HOST_JOINED, HOST_SCRIPT},
};

static const struct host_option linker_options[] = {
    {"l", HOST_NEXT | HOST_JOINED, HOST_LIBRARY},
    {"library", HOST_NEXT | HOST_EQUALS, HOST_LIBRARY},
    {"L", HOST_NEXT | HOST_JOINED, HOST_LIBRARY_PATH},
    {"library-path", HOST_NEXT | HOST_EQUALS, HOST_LIBRARY_PATH},
    {"o", HOST_NEXT, HOST_OUTPUT},
    {"output", HOST_NEXT | HOST_EQUALS, HOST_OUTPUT},
    {"h", HOST_NEXT, HOST_SONAME},
    {"soname", HOST_NEXT | HOST_EQUALS, HOST_SONAME},
    {"R", HOST_NEXT | HOST_JOINED, HOST_RPATH},
    {"rpath", HOST_NEXT | HOST_EQUALS, HOST_RPATH},
    {"rpath-link", HOST_NEXT | HOST_EQUALS, HOST_RPATH_LINK},
    {"z", HOST_NEXT | HOST_JOINED, HOST_KEYWORD},
    {"sysroot", HOST_NEXT | HOST_EQUALS, HOST_SYSROOT},
    {"dependency-file", HOST_NEXT | HOST_EQUALS, HOST_DEPFILE},
    {"b", HOST_NEXT, HOST_FORMAT},
    {"format", HOST_NEXT | HOST_EQUALS, HOST_FORMAT},
    {"Bstatic", HOST_FLAG, HOST_STATIC},
    {"static", HOST_FLAG, HOST_STATIC},
    {"dn", HOST_FLAG, HOST_STATIC},
    {"non_shared", HOST_FLAG, HOST_STATIC},
    {"Bdynamic", HOST_FLAG, HOST_DYNAMIC},
    {"dy", HOST_FLAG, HOST_DYNAMIC},
    {"call_shared", HOST_FLAG, HOST_DYNAMIC},
    {"whole-archive", HOST_FLAG, HOST_WHOLE_ARCHIVE},
    {"no-whole-archive", HOST_FLAG, HOST_NO_WHOLE_ARCHIVE},
    {"push-state", HOST_FLAG, HOST_PUSH_STATE},
    {"pop-state", HOST_FLAG, HOST_POP_STATE},
    {"shared", HOST_FLAG, HOST_SHARED},
    {"Bshareable", HOST_FLAG, HOST_SHARED},
    {"no-undefined", HOST_FLAG, HOST_NO_UNDEFINED},
    {"r", HOST_FLAG, HOST_NOT_A_LINK},
    {"relocatable", HOST_FLAG, HOST_NOT_A_LINK},
    {"version", HOST_FLAG, HOST_NOT_A_LINK},
    {"help", HOST_FLAG, HOST_NOT_A_LINK},
    {"T", HOST_NEXT | HOST_JOINED, HOST_SCRIPT},
    {"script", HOST_NEXT | HOST_EQUALS, HOST_SCRIPT},
};

/* Of these it matters only that the next word is their value, and no input. */
static const char other_driver_options[] =
    "-x -u -e -B -I -D -U -J -include -imacros -isystem -isysroot -idirafter -iquote -iprefix -MF "
    "-MT -MQ -Xassembler -Xpreprocessor -Xclang -mllvm --param -specs -wrapper -dumpbase "
    "-dumpbase-ext -dumpdir -aux-info -module -fintrinsic-modules-path";
static const char other_linker_options[] =
    "e u m y f F I A G O Y entry undefined trace-symbol Map version-script dynamic-list plugin "
    "plugin-opt just-symbols defsym wrap init fini dynamic-linker exclude-libs "
    "export-dynamic-symbol export-dynamic-symbol-list retain-symbols-file require-defined filter "
    "auxiliary audit hash-style symbol-ordering-file out-implib mllvm";

/* A whole name wins over a short one with a joined value. */
static const struct host_option *find(const struct host_option *options, size_t count,
                                      const char *others, const char *word, bool may_join,
                                      const char **value) {
  static const struct host_option other = {"", HOST_NEXT | HOST_EQUALS, HOST_NOTHING};
  const struct host_option *joined = NULL;
  if (option_among(word, others, value)) return &other;
  for (const struct host_option *option = options; option < options + count; option++) {
    const char *rest = text_after(word, option->name);
    if (!rest) continue;
    const bool whole = !*rest && option->value != HOST_JOINED && option->value != HOST_EQUALS;
    if (whole || (*rest == '=' && (option->value & HOST_EQUALS))) {
      *value = whole ? NULL : rest + 1;
      return option;
    }
    if (may_join && (option->value & HOST_JOINED)) joined = option;
  }
  *value = joined ? text_after(word, joined->name) : NULL;
  return joined;
}

const struct host_option *driver_option_find(const char *word, const char **value) {
  return find(driver_options, COUNT_OF(driver_options), other_driver_options, word, true, value);
}

const struct host_option *linker_option_find(const char *word, const char **value) {
  const bool two_dashes = text_starts(word, "--");
  *value = NULL;
  if (*word != '-') return NULL;
  return find(linker_options, COUNT_OF(linker_options), other_linker_options, word + 1 + two_dashes,
              !two_dashes, value);
}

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
    {"-x", HOST_NEXT, HOST_NOTHING},
    {"-u", HOST_NEXT, HOST_NOTHING},
    {"-e", HOST_NEXT, HOST_NOTHING},
    {"-T", HOST_NEXT | HOST_JOINED, HOST_SCRIPT},
    {"-B", HOST_NEXT, HOST_NOTHING},
    {"-I", HOST_NEXT, HOST_NOTHING},
    {"-D", HOST_NEXT, HOST_NOTHING},
    {"-U", HOST_NEXT, HOST_NOTHING},
    {"-J", HOST_NEXT, HOST_NOTHING},
    {"-include", HOST_NEXT, HOST_NOTHING},
    {"-imacros", HOST_NEXT, HOST_NOTHING},
    {"-isystem", HOST_NEXT, HOST_NOTHING},
    {"-isysroot", HOST_NEXT, HOST_NOTHING},
    {"-idirafter", HOST_NEXT, HOST_NOTHING},
    {"-iquote", HOST_NEXT, HOST_NOTHING},
    {"-iprefix", HOST_NEXT, HOST_NOTHING},
    {"-MF", HOST_NEXT, HOST_NOTHING},
    {"-MT", HOST_NEXT, HOST_NOTHING},
    {"-MQ", HOST_NEXT, HOST_NOTHING},
    {"-Xassembler", HOST_NEXT, HOST_NOTHING},
    {"-Xpreprocessor", HOST_NEXT, HOST_NOTHING},
    {"-Xclang", HOST_NEXT, HOST_NOTHING},
    {"-mllvm", HOST_NEXT, HOST_NOTHING},
    {"--param", HOST_NEXT, HOST_NOTHING},
    {"-specs", HOST_NEXT, HOST_NOTHING},
    {"-wrapper", HOST_NEXT, HOST_NOTHING},
    {"-dumpbase", HOST_NEXT, HOST_NOTHING},
    {"-dumpbase-ext", HOST_NEXT, HOST_NOTHING},
    {"-dumpdir", HOST_NEXT, HOST_NOTHING},
    {"-aux-info", HOST_NEXT, HOST_NOTHING},
    {"-module", HOST_NEXT, HOST_NOTHING},
    {"-fintrinsic-modules-path", HOST_NEXT, HOST_NOTHING},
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
    {"e", HOST_NEXT, HOST_NOTHING},
    {"u", HOST_NEXT, HOST_NOTHING},
    {"m", HOST_NEXT, HOST_NOTHING},
    {"y", HOST_NEXT, HOST_NOTHING},
    {"f", HOST_NEXT, HOST_NOTHING},
    {"F", HOST_NEXT, HOST_NOTHING},
    {"I", HOST_NEXT, HOST_NOTHING},
    {"A", HOST_NEXT, HOST_NOTHING},
    {"G", HOST_NEXT, HOST_NOTHING},
    {"O", HOST_NEXT, HOST_NOTHING},
    {"Y", HOST_NEXT, HOST_NOTHING},
    {"script", HOST_NEXT | HOST_EQUALS, HOST_SCRIPT},
    {"entry", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"undefined", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"trace-symbol", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"Map", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"version-script", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"dynamic-list", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"plugin", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"plugin-opt", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"just-symbols", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"defsym", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"wrap", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"init", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"fini", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"dynamic-linker", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"exclude-libs", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"export-dynamic-symbol", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"export-dynamic-symbol-list", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"retain-symbols-file", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"require-defined", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"filter", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"auxiliary", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"audit", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"hash-style", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"symbol-ordering-file", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"out-implib", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
    {"mllvm", HOST_NEXT | HOST_EQUALS, HOST_NOTHING},
};

/* A whole name wins over a short one with a joined value. */
static const struct host_option *find(const struct host_option *options, size_t count,
                                      const char *word, bool may_join, const char **value) {
  const struct host_option *joined = NULL;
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
  return find(driver_options, COUNT_OF(driver_options), word, true, value);
}

const struct host_option *linker_option_find(const char *word, const char **value) {
  const bool two_dashes = text_starts(word, "--");
  *value = NULL;
  if (*word != '-') return NULL;
  return find(linker_options, COUNT_OF(linker_options), word + 1 + two_dashes, !two_dashes, value);
}

/* Does what its arguments say, and prints the result of each call as soon as it has it.
 *   +FILE opens a library    ^FILE opens it globally    -FILE closes it    = does nothing
 *   FILE:NAME calls the function of a loaded library, and :NAME that of the program
 * A function gets the number of its step. A CUDA error is printed as "error". */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_stop(void *result, const char *name) {
  if (result) return result;
  const char *cause = dlerror();
  fprintf(stderr, "%s: %s\n", name, cause ? cause : "not loaded");
  exit(2);
}

static void *loaded(const char *file) {
  return or_stop(dlopen(*file ? file : NULL, RTLD_NOW | RTLD_NOLOAD), file);
}

static void close_library(const char *file) {
  void *handle = loaded(file);
  dlclose(handle);
  dlclose(handle);
}

static void call(char *word, int step) {
  char *name = or_stop(strchr(word, ':'), word);
  *name++ = '\0';
  void *handle = loaded(word);
  int (*function)(int);
  *(void **)&function = or_stop(dlsym(handle, name), name);
  const int value = function(step);
  dlclose(handle);
  printf(value < 0 ? "error\n" : "%d\n", value);
  fflush(stdout);
}

int main(int count, char **words) {
  for (int i = 1; i < count; i++) {
    char *word = words[i];
    if (*word == '+' || *word == '^')
      or_stop(dlopen(word + 1, RTLD_NOW | (*word == '^' ? RTLD_GLOBAL : RTLD_LOCAL)), word);
    else if (*word == '-')
      close_library(word + 1);
    else if (*word != '=')
      call(word, i);
  }
  return 0;
}

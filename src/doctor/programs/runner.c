/* The program of every proof. It knows nothing of CUDA, and takes its arguments as steps:
 *
 *   +FILE        opens that library
 *   -FILE        closes it
 *   NAME=VALUE   calls `int NAME()`, which must return the value
 *   NAME         the same, for the value 0
 *
 * Each step is printed first, so that the output of a crash or a hang shows where it was. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct library {
  const char *file;
  void *handle; /* NULL unless it is open */
};

static void *or_stop(void *found) {
  if (found) return found;
  const char *cause = dlerror();
  puts(cause ? cause : "not found");
  exit(1);
}

static struct library open_library(const char *file) {
  char path[256];
  snprintf(path, sizeof path, "./%s", file);
  return (struct library){file, or_stop(dlopen(path, RTLD_NOW | RTLD_LOCAL))};
}

static void close_library(struct library *libraries, int count, const char *file) {
  for (int i = 0; i < count; i++) {
    if (!libraries[i].handle || strcmp(libraries[i].file, file) != 0) continue;
    dlclose(libraries[i].handle);
    libraries[i].handle = NULL;
  }
}

static void call(const struct library *libraries, int count, char *step) {
  const char *name = strsep(&step, "=");
  const long expected = step ? strtol(step, NULL, 10) : 0;
  void *address = NULL;
  for (int i = count; !address && i--;)
    if (libraries[i].handle) address = dlsym(libraries[i].handle, name);
  int (*function)(void);
  *(void **)&function = or_stop(address ? address : dlsym(RTLD_DEFAULT, name));
  const int value = function();
  if (value == expected) return;
  printf("%s() gave %d, not %ld\n", name, value, expected);
  exit(1);
}

int main(int count, char **steps) {
  struct library *libraries = or_stop(calloc((size_t)count, sizeof *libraries));
  setvbuf(stdout, NULL, _IONBF, 0);
  for (int i = 1; i < count; i++) {
    printf("step %s\n", steps[i]);
    if (steps[i][0] == '+')
      libraries[i] = open_library(steps[i] + 1);
    else if (steps[i][0] == '-')
      close_library(libraries, i, steps[i] + 1);
    else
      call(libraries, i, steps[i]);
  }
  free(libraries);
  return 0;
}

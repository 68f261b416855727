#!/bin/bash
# A thread that plans never waits for the loader or for stderr while it holds the process's lock.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

# libwaiting.so lacks a function, so its first launch plans again, and asks whether libpure.so is global.
counter && pure && user waiting answer
library waiting waiting.o 2>/dev/null && library pure pure.o
echo '#include <unistd.h>
extern volatile int opening;
__attribute__((constructor)) static void slow(void) { opening = 1; usleep(300000); }' >slow.c
plain_library slow -fPIC -xc slow.c
library counter counter.o -Wl,--no-as-needed -lslow
cat >both.c <<'EOF'
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
volatile int opening;
static void *open_library(void *holds_stderr) {
  if (holds_stderr) flockfile(stderr);
  opening = holds_stderr != NULL;
  if (holds_stderr) usleep(300000);
  dlopen("./libcounter.so", RTLD_NOW);
  if (holds_stderr) funlockfile(stderr);
  return NULL;
}
int main(int count, char **words) {
  void *pure = dlopen("./libpure.so", RTLD_NOW), *library = dlopen("./libwaiting.so", RTLD_NOW);
  int (*waiting)(void) = dlsym(library, "waiting");
  const int holds_stderr = !strcmp(words[1], "stderr");
  if (count > 2) dlopen("./libpure.so", RTLD_NOW | RTLD_GLOBAL);
  pthread_t thread;
  pthread_create(&thread, NULL, open_library, holds_stderr ? pure : NULL);
  while (!opening) usleep(1000);
  const int value = waiting();
  pthread_join(thread, NULL);
  return puts(value < 0 ? "error" : "ran") < 0;
}
EOF
gcc both.c -o both -rdynamic -pthread -ldl
for lock in loader stderr; do
  counts error timeout -s KILL 20 ./both $lock
  says "no loaded library defines the device symbol"
  RDCLINK_DEBUG=1 counts ran timeout -s KILL 20 ./both $lock global
  says "libwaiting.so joins the load-time link"
done

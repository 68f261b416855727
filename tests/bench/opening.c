/* Opens each library in turn. Prints the milliseconds that all took, and those of their
 * initializers. With LIBRARY, this is the part that goes into each library. */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

extern double initializing;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

#ifdef LIBRARY
__attribute__((constructor(100))) static void first(void) { initializing -= now(); }
__attribute__((constructor)) static void last(void) { initializing += now(); }
#else
double initializing;

int main(int count, char **words) {
  const double start = now();
  for (int i = 1; i < count; i++)
    if (!dlopen(words[i], RTLD_NOW)) return 1;
  printf("%f %f\n", now() - start, initializing);
  return 0;
}
#endif

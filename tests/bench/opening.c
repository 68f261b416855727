/* Opens each library in turn, and prints the milliseconds that all took. */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

int main(int count, char **words) {
  /* The first brings cudart. */
  if (count < 2 || !dlopen(words[1], RTLD_NOW)) return 1;
  const double start = now();
  for (int i = 2; i < count; i++)
    if (!dlopen(words[i], RTLD_NOW)) return 1;
  printf("%f\n", now() - start);
  return 0;
}

// Runs the solver with its own force, and then with that of each plugin that is named.
#include <dlfcn.h>

#include <cstdio>

struct Force;
float solve(const Force *force);
Force *make_gravity();

int main(int count, char **words) {
  std::printf("gravity: %.2f\n", solve(make_gravity()));
  for (int i = 1; i < count; i++) {
    void *plugin = dlopen(words[i], RTLD_NOW);
    void *make = plugin ? dlsym(plugin, "make") : nullptr;
    if (!make) return std::fprintf(stderr, "%s\n", dlerror()), 1;
    std::printf("%s: %.2f\n", words[i], solve(reinterpret_cast<Force *(*)()>(make)()));
  }
}

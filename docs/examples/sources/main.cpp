#include <cstdio>

const char *compute(int *result);

int main() {
  int result = 0;
  if (const char *failure = compute(&result)) {
    std::printf("no kernel ran: %s\n", failure);
    return 1;
  }
  std::printf("the kernel computed %d\n", result);
  return 0;
}

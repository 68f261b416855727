#include <cstdio>

extern "C" int *left_start();
extern "C" int right_finish(int *slot);

int main() { std::printf("the kernels computed %d\n", right_finish(left_start())); }

/* Files that the assembler copies into the program. The Makefile must name each as a prerequisite,
 * since the compiler does not see it. */
#pragma once

#include "base/arena.h"

#define EMBED(name, file)                                                                    \
  __asm__(".pushsection .rodata\n.balign 16\n" #name "_start:\n.incbin \"" file "\"\n" #name \
          "_end:\n.popsection");                                                             \
  extern const uint8_t name##_start[] __attribute__((visibility("hidden"))),                 \
      name##_end[] __attribute__((visibility("hidden")))
#define EMBEDDED(name) \
  ((struct bytes){name##_start, (uintptr_t)name##_end - (uintptr_t)name##_start})

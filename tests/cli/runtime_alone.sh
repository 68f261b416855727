#!/bin/bash
# A program that shares nothing carries no planner, and still serves the plugins that it opens.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter && user left && user right && host_object
code_size() { size -A "$1" | awk '/^\.(text|rodata|eh_frame|data)/ && !/rdclink/ { sum += $2 } END { print sum }'; }
rdclink wrap --keep-object kept.o g++ host.o counter.o -o run -rdynamic "${SHARED_CUDART[@]}"
[[ $(uname -m) != x86_64 ]] || (($(code_size kept.o) < 16384)) || fail "it carries $(code_size kept.o) bytes"
registers "image: count counter_kernel" ./run counter
RDCLINK_DEBUG=1 counts "1 2" ./run counter counter
says "the program uses its own image"

library left left.o 2>/dev/null && library right right.o 2>/dev/null
registers "image: count counter_kernel; late: left_kernel over count" ./run +left left
counts "1 2 3 4" ./run counter +left left +right right counter
silent

# Its own stand-ins lead to a plugin's kernel.
unit launcher <<<'#include <dlfcn.h>
extern "C" API int launcher() { return result_of((void (*)(int *))dlsym(RTLD_DEFAULT, "_Z11left_kernelPi")); }'
user left next_count "${VISIBLE[@]}" && library left left.o 2>/dev/null
rdclink wrap g++ host.o counter.o launcher.o -o run -rdynamic "${SHARED_CUDART[@]}"
counts "1 2 3" ./run counter ^left launcher left

# The object of `link` may go into a library, unless its modules cannot.
rdclink link -o any.o counter.o
(($(code_size any.o) > 30000)) || fail "an object for any binary has no planner"
counter -Xcompiler=-fno-PIC
rdclink link -o program.o counter.o
same "$(code_size kept.o)" "$(code_size program.o)"

#!/bin/bash
# RDCLINK_DEBUG says who joined what, and cuda-gdb stops in a library's device function.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

counter -G && user left next_count -G
library counter counter.o
library left left.o -lcounter
program run -lleft
plain_program plain -lleft
works env RDCLINK_DEBUG=1 ./run
says "libcounter.so joins the image of the program: its device code is unchanged"
works env RDCLINK_DEBUG=1 ./plain
says "libleft.so joins the load-time link of libcounter.so: no image"

# -G in the inputs is enough for the image to keep its line table.
rdclink link -cubin -o image.cubin libleft.so
works readelf -SW image.cubin
says .debug_line .debug_info

if has_gpu && have cuda-gdb; then
  line=$(grep -n 'int next_count' "$TESTS/fixtures/counter.cu" | cut -d: -f1)
  works cuda-gdb -batch -ex 'set breakpoint pending on' -ex "break counter.cu:$line" -ex run -ex backtrace --args ./run left
  says "CUDA thread hit Breakpoint 1" "next_count" "counter.cu:$line" left_kernel
fi

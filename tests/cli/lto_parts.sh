#!/bin/bash
# Parts are cached one by one, give the same bytes however they run, and yield to nvlink's own link.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

for name in owner writer reader loner; do lto_unit $name lto_90,compute_90; done
# Unless a number of parts is given, a call through a pointer leads to nvlink's own link.
link=(rdclink link -dlto -arch=sm_90 -Xnvlink -ignore-host-info --time --lto-parts 9)
others=(owner.o writer.o reader.o)

works "${link[@]}" -o three.o "${others[@]}"
says "in 3 parts: 8 of 8 jobs ran" "ms    sm_90: "
# A new file, and then an edit to it, run only its two jobs and the join.
works "${link[@]}" -o first.o loner.o "${others[@]}"
says "in 4 parts: 3 of 10 jobs ran" "optimizing loner.cu in loner.o" "compiling loner.cu in loner.o"
works "${link[@]}" -o again.o loner.o "${others[@]}"
never_says "jobs ran"
works "${link[@]}" --no-cache --threads 1 -o serial.o loner.o "${others[@]}"
says "10 of 10 jobs ran"
cmp first.o again.o && cmp first.o serial.o
lto_unit loner lto_90,compute_90 -DVALUE=22
works "${link[@]}" -o edited.o loner.o "${others[@]}"
says "3 of 10 jobs ran"
! cmp -s first.o edited.o || fail "the edit changed nothing"

works "${link[@]}" -v -gencode=arch=compute_100,code=sm_100 -maxrregcount=48 -Xptxas -O1 -o two.o loner.o owner.o
says "for sm_90 in 2 parts" "for sm_100 in 2 parts" "-O1 -maxrregcount=48 -c input" "-O1 -maxrregcount=48 -ewp input"
same "sm_90, sm_100" "$(image_archs two.o)"

works "${link[@]}" -v --lto-parts 1 -o whole.o loner.o owner.o
never_says "-emit-ptx" "in parts"
exits 2 "${link[@]}" --lto-parts many -o whole.o loner.o
says "--lto-parts needs a number"
works "${link[@]}" -Xnvlink -kernels-used=alone -o whole.o loner.o owner.o
says "not in parts: nvlink is given -kernels-used=alone"

fails "${link[@]}" -o missing.o loner.o writer.o
says "undefined device symbol: twice(int)" "loner.cu in loner.o"
never_says "not in parts"
absent missing.o

# A part that fails costs only time.
toolkit_view broken && ln -s "$CUDA_ROOT/nvvm" broken/nvvm
for tool in nvcc nvlink fatbinary; do forwarder "broken/bin/$tool" "$CUDA_ROOT/bin/$tool"; done
forwarder broken/bin/ptxas /bin/false
works "${link[@]}" --nvcc broken/bin/nvcc -fatbin -o fallen.fatbin loner.o owner.o
says "not in parts: sm_90: compiling" "ptxas exited with status 1"
works "${link[@]}" --lto-parts 1 -fatbin -o whole.fatbin loner.o owner.o
cmp fallen.fatbin whole.fatbin

forwarder broken/bin/ptxas "$CUDA_ROOT/bin/ptxas" "sleep 1.3"
TERM=xterm python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' \
  "${link[@]}" --nvcc broken/bin/nvcc --threads 2 -o slow.o loner.o owner.o >out
says "device LTO: 2 of 2 optimized, 0 of 3 compiled"

#!/bin/bash
# Binaries survive patchelf and strip, and a damaged table gets a message.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

needs patchelf
counter && user left && user plugin
all="image: count counter_kernel left_kernel"
long=/a/path/that/needs/more/room/$(seq -s/ 1500)
plain_program host
for kind in -pie -no-pie; do
  library counter counter.o && library left left.o -lcounter && program run $kind -lleft
  for round in 1 2; do
    for file in run libleft.so libcounter.so; do
      [[ $round == 2 ]] || strip $file
      patchelf --set-rpath "$PWD:$CUDA_LIB:$long$round$([[ $round == 1 ]] || echo "$long")" $file
      patchelf --add-needed libm.so.6 $file
    done
    registers "$all" ./run left
    silent
  done
  # As auditwheel renames it.
  mv libcounter.so libcounter-1a2b.so
  patchelf --set-soname libcounter-1a2b.so libcounter-1a2b.so
  patchelf --replace-needed libcounter.so libcounter-1a2b.so libleft.so
  registers "$all" ./run left
  silent
  works rdclink check run && silent
  computes "1 2" ./run left counter
done

# Renamed, and changed too.
counter -DSTEP=10
rdclink wrap g++ -shared counter.o -o libcounter-1a2b.so "${SHARED_CUDART[@]}"
registers "driver: count counter_kernel left_kernel" ./run left
says libcounter-1a2b.so relink

counter && library counter counter.o
library plugin --plugin --group libg.rdcgroup.so -- plugin.o -lcounter
rdclink group -o libg.rdcgroup.so libplugin.so
for file in libplugin.so libg.rdcgroup.so; do patchelf --set-rpath "$PWD:$CUDA_LIB:$long" $file; done
works env RDCLINK_DEBUG=1 ./host +plugin
says "libplugin.so joins the image of libg.rdcgroup.so"
computes 1 ./host +plugin plugin

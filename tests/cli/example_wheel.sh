#!/bin/bash
# The wheel example works in a fresh environment, with its cudart bundled or from NVIDIA's wheel.
# shellcheck source=tests/lib.sh
. "$TESTS/lib.sh"

PATH=${WHEEL_TOOLS:+$WHEEL_TOOLS:}$PATH
needs patchelf
python3 -c 'import auditwheel, pip, scikit_build_core' 2>/dev/null || { skip "no auditwheel or scikit-build-core" && exit 77; }
cp -r "$TESTS/../docs/examples" .
cudart=$(dynamic SONAME "$CUDA_LIB/libcudart.so")
# pack FOLDER [OPTION...]
pack() {
  works python3 -m pip wheel --no-index --no-build-isolation --no-deps examples/wheel -w "$1" \
    -Cbuild-dir="$PWD/build" -Ccmake.define.RdcLink_DIR="$BUILD/share/cmake/RdcLink" "${@:2}"
}
# repair WHEELS FOLDER LIBRARIES [OPTION...]: installs the result in a new environment.
repair() {
  LD_LIBRARY_PATH=$3 works python3 -m auditwheel repair "$1"/*.whl -w "$2.wheels" "${@:4}"
  python3 -m venv --without-pip "$2"
  works python3 -m pip --python "$2/bin/python" install --no-index "$2.wheels"/*.whl
}
late='from sides import left; first = left.next(); from sides import right; print(first, right.next(), left.next())'
early='from sides import right, left; print(left.next(), right.next(), left.next())'
# imports FOLDER: with no cudart but those under it.
imports() {
  works "$1/bin/python" -c 'from sides import left, right; print(*(line for line in open("/proc/self/maps") if "libcudart" in line))'
  says "$PWD/$1/" && never_says "$CUDA_ROOT" "rdclink:"
  for script in "$late" "$early"; do
    computes "1 2 3" "$1/bin/python" -c "$script"
    ! has_gpu || never_says "rdclink:"
  done
}

pack whole
repair whole bundled "$CUDA_LIB"
imports bundled
works rdclink check bundled.wheels/*.whl && silent

repair whole excluded "$CUDA_LIB" --exclude "$cudart"
folder=$(echo excluded/lib/python*/site-packages)/nvidia/cu13/lib
mkdir -p "$folder" && cp "$CUDA_LIB/$cudart" "$folder"
imports excluded

# Two wheels, whose bundled cudarts differ and so get two names.
mkdir other && cat "$CUDA_LIB/$cudart" - <<<other >"other/$cudart"
pack first -Cwheel.exclude='sides/right*'
pack second -Cwheel.exclude='sides/l*'
repair first two "$CUDA_LIB"
repair second two/more "$PWD/other" --exclude libcounter.so
PYTHONPATH=$PWD/$(echo two/more/lib/python*/site-packages)
export PYTHONPATH
early=${early/right, left/left, right}
imports two
works two/bin/python -c 'from sides import left, right; print(len({line.split()[-1] for line in open("/proc/self/maps") if "libcudart" in line}))'
same 2 "$(cat out)"

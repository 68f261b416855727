"""graphs.py NVCC CUDA_LIB registers|values SEED COUNT: tests random graphs of libraries.

Each library has a counter, a table of constants and a function that calls those of its
dependencies. All use one function template and one variable template.
"""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

NVCC, CUDA_LIB, MODE = sys.argv[1:4]
CUDART = [f"-L{CUDA_LIB}", "-lcudadevrt", "-lcudart_static"]
SHARED_CUDART = [f"-L{CUDA_LIB}", "-lcudart", f"-Wl,-rpath,{CUDA_LIB}"]
HEADER = """#include "case.h"
template <int N> __device__ int tally;
template <int N> __noinline__ __device__ int mix(int x) { return (x * N + ++tally<N>) % 9973; }
"""


@dataclass
class Node:
    name: str
    kind: str
    needs: list["Node"]

    @property
    def file(self) -> str:
        return f"./lib{self.name}.{'a' if self.kind == 'static' else 'so'}"

    def link_line(self) -> list[str]:
        """As CMake makes it: a static library passes its dependencies on."""
        return [
            f for n in self.needs for f in [n.file, *(n.link_line() if n.kind == "static" else [])]
        ]


def make_graph(rng: random.Random) -> list[Node]:
    nodes: list[Node] = []
    kinds = rng.choices(["static", "shared"], k=rng.randint(2, 4)) + ["plugin"] * rng.randint(0, 2)
    for index, kind in enumerate(kinds):
        libraries = [node for node in nodes if node.kind != "plugin"]
        needs = rng.sample(libraries, rng.randint(min(index, 1), min(len(libraries), 2)))
        nodes.append(Node(f"n{index}", kind, needs))
    return nodes


def source_of(node: Node, rng: random.Random) -> str:
    name = node.name
    declarations = "".join(
        f"__device__ int {n.name}_step(int); extern __device__ int {n.name}_count;\n"
        for n in node.needs
    )
    calls = "".join(f"  x += {n.name}_step(x);\n  x += {n.name}_count;\n" for n in node.needs)
    return f"""{HEADER}{declarations}
__device__ int {name}_count;
__constant__ int {name}_table[2] = {{{rng.randint(1, 99)}, {rng.randint(1, 99)}}};
__device__ int {name}_step(int x) {{
  static int visits;
{calls}  return mix<{rng.randint(2, 3)}>(x + {name}_table[x & 1] + ++{name}_count + ++visits);
}}
__global__ void {name}_kernel(int *out) {{ *out = {name}_step({rng.randint(1, 99)}); }}
extern "C" API int {name}() {{ return result_of({name}_kernel); }}
"""


def check_graph(seed: int) -> None:
    rng = random.Random(seed)
    folder = Path(f"graph{seed}")
    folder.mkdir()

    def run(*command: str) -> str:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode or done.stderr:
            sys.exit(f"seed {seed}: {' '.join(command)}\n{done.stdout}{done.stderr}")
        return done.stdout.strip()

    nodes = make_graph(rng)
    plugins = [node for node in nodes if node.kind == "plugin"]
    libraries = [node for node in nodes if node.kind != "plugin"]
    group = ["--group", "libg.rdcgroup.so"] if plugins else []
    include = f"-I{os.environ['TESTS']}/cases"
    for node in nodes:
        (folder / f"{node.name}.cu").write_text(source_of(node, rng))
        visibility = rng.choice(
            ["-Xcompiler=-fvisibility=hidden", "-device-entity-has-hidden-visibility=false", "-O1"]
        )
        run(NVCC, "-dc", "-arch=sm_90", "-Xcompiler=-fPIC", visibility, include, f"{node.name}.cu")
        if node.kind == "static":
            run("ar", "rcs", node.file, f"{node.name}.o")
        else:
            role = ["--plugin", *group] if node.kind == "plugin" else []
            inputs = [f"{node.name}.o", *node.link_line()]
            run(
                "rdclink",
                "wrap",
                *role,
                "g++",
                "-shared",
                "-Wl,--as-needed",
                *inputs,
                "-o",
                node.file,
                *CUDART,
            )

    line = Node("run", "program", rng.sample(libraries, len(libraries))).link_line()
    run(
        "rdclink",
        "wrap",
        *group,
        "g++",
        "-rdynamic",
        "../host.o",
        *line,
        "-o",
        "run",
        *SHARED_CUDART,
    )
    if plugins:
        run("rdclink", "group", "-o", "libg.rdcgroup.so", "run", *(node.file for node in plugins))
    run("rdclink", "check", "run", *(node.file for node in plugins))

    calls = rng.sample(nodes, len(nodes)) + rng.choices(nodes, k=4)
    steps = [
        word for n in calls for word in ([f"+{n.name}", n.name] if n.kind == "plugin" else [n.name])
    ]
    summary = run("bash", "-c", 'spy "$@"; cat out >&2', "-", "./run", *steps)
    if (
        ";" in summary
        or not summary.startswith("image:")
        or any(f"{n.name}_kernel" not in summary for n in nodes)
    ):
        sys.exit(f"seed {seed}: not one image with every kernel: {summary}")
    if MODE == "values":
        run(
            NVCC,
            "-arch=sm_90",
            "-Xcompiler=-rdynamic",
            "../host.o",
            *(f"{n.name}.o" for n in nodes),
            "-o",
            "static",
        )
        expected, got = run("./static", *(node.name for node in calls)), run("./run", *steps)
        if got != expected or "error" in got:
            sys.exit(f"seed {seed}: computed {got}, and the static build {expected}")


first, count = int(sys.argv[4]), int(sys.argv[5])
with ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(check_graph, range(first, first + count)))
print(f"{count} graphs hold")

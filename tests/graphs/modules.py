"""The modules that graphs are made of, and their sources.

A slot is a set of names, such as s3_step and s3_count. Each of its variants defines them all, with
its own numbers, imports from lower slots, weak variables and options. So any variant serves a user
of the slot, and two variants in one process are names that collide.
"""

import random
from dataclasses import dataclass

SLOTS = [f"s{number}" for number in range(8)]
VARIANTS = 6
HIDDEN = "-Xcompiler=-fvisibility=hidden"
VISIBILITIES = ["-device-entity-has-hidden-visibility=false", HIDDEN, "-O1"]
# How a module uses each weak variable of module.h.
WEAK = {
    "tally": "tally_next<int>()",
    "total": "total += 2",
    "ticket": "++ticket()",
    "scale": "scale<int>",
}
# How it uses another slot, for which @ stands: a declaration and an expression.
USES = {
    "step": ("__device__ int @_step(int);", "@_step(x)"),
    "count": ("extern __device__ int @_count;", "++@_count"),
    "table": ("extern __constant__ int @_table[2];", "@_table[0] + @_table[x & 1]"),
    "pointer": ("extern __device__ int *@_pointer;", "++*@_pointer"),
    "pure": ("__device__ int @_pure(int);", "@_pure(x)"),
}


@dataclass(frozen=True, eq=False)
class Module:
    name: str
    slot: str
    imports: dict[str, list[str]]  # the uses of each slot
    weak: list[str]
    has_ptx: bool
    visibility: str


def make_module(slot: str, variant: int) -> Module:
    name = f"{slot}v{variant}"
    rng = random.Random(name)
    lower = SLOTS[: SLOTS.index(slot)]
    imports = {
        other: rng.choice([["step"], ["step", "count"], ["pure"], *[rng.sample(list(USES), 3)] * 3])
        for other in rng.sample(lower, min(len(lower), [1, 1, 2, 0, 1, 2][variant]))
    }
    weak = rng.sample(list(WEAK), [0, 2, 1, 2, rng.randint(0, 1), rng.randint(0, 3)][variant])
    return Module(name, slot, imports, weak, variant < 4, rng.choice(VISIBILITIES))


MODULES = [make_module(slot, variant) for slot in SLOTS for variant in range(VARIANTS)]


def use_of_weak(module: Module, name: str) -> str:
    """Some modules only read the static, and so cannot tell that it changes."""
    only_reads = name == "ticket" and random.Random(f"ticket of {module.name}").random() < 0.4
    return "*(const volatile int *)&ticket()" if only_reads else WEAK[name]


def function_pointers(module: Module) -> tuple[list[str], list[str]]:
    """Declarations and expressions by which addresses of functions cross modules, both ways."""
    own = module.slot
    lines = [
        f"static __device__ int {own}_callback(int x) {{ return mix(x, ++{own}_secret); }}",
        f"__device__ int (*{own}_hook)(int) = {own}_callback;",
        f"__device__ int {own}_apply(int (*function)(int), int x) {{ return function(x) + 1; }}",
    ]
    terms = [f"{own}_hook(x)"]
    for other in module.imports:
        lines += [
            f"extern __device__ int (*{other}_hook)(int);",
            f"__device__ int {other}_apply(int (*)(int), int), {other}_pure(int);",
        ]
        terms += [
            f"{other}_hook(x)",
            f"{other}_apply({own}_callback, x)",
            f"({other}_hook = x & 1 ? {own}_callback : {other}_pure, 0)",
        ]
    return lines, terms


# What a virtual method does, for which @ stands for its slot.
METHODS = [
    "return mix(x, @_table[x & 1]);",
    "__shared__ volatile int stage[8]; stage[x & 7] = x + 1; return stage[x & 7] + @_table[0];",
    "return by_cases(x, @_pure(x), ++@_secret);",
    "return with_many_registers(x) + ++@_count;",
    "volatile int frame[300]; for (int i = 0; i < 300; i++) frame[i] = x + i; return frame[x % 300];",
]
FUNCTIONS = ["return mix(x, ++@_secret);"] * 2 + ["return mix(x, @_table[0]);"]


def callbacks(module: Module, rng: random.Random) -> list[str]:
    """A second kernel. It leaves an object and a function to each slot that it uses, and calls
    theirs, its own, and those that its users have left to it."""
    own = module.slot
    slots = [own, *module.imports]
    return [
        f"struct {own}_Model : Model {{",
        f"  __device__ int value(int x) override {{ {rng.choice(METHODS).replace('@', own)} }}",
        "};",
        f"__device__ int {own}_function(int x) {{ {rng.choice(FUNCTIONS).replace('@', own)} }}",
        f"__device__ Meeting {own}_meeting;",
        *(f"extern __device__ Meeting {other}_meeting;" for other in module.imports),
        f"__global__ void {own}_maker(int *out) {{",
        f"  Meeting &meeting = {own}_meeting;",
        f"  if (!meeting.owner) meeting.owner = new (meeting.storage) {own}_Model;",
        *(f"  {slot}_meeting.visitor = meeting.owner;" for slot in slots),
        *(f"  {slot}_meeting.function = {own}_function;" for slot in slots * (rng.random() < 0.5)),
        "  *out = 0;",
        "}",
        f"__global__ void {own}_caller(int *out) {{",
        "  __shared__ volatile int kept[8];",
        "  int x = kept[*out & 7] = 9;",
        *(f"  x = visit({slot}_meeting, x);" for slot in slots),
        "  *out = mix(x, kept[*out & 7]);",
        "}",
    ]


def source_of(module: Module, with_function_pointers: bool, with_callbacks: bool) -> str:
    rng = random.Random(f"source of {module.name}")
    own = module.slot

    def number() -> int:
        return rng.randint(2, 99)

    uses = [(other, USES[use]) for other, names in module.imports.items() for use in names]
    targets = [f"{own}_secret", f"{own}_count"]
    targets += [f"{other}_count" for other, names in module.imports.items() if "count" in names] * 3
    targets += ["total"] * ("total" in module.weak)
    lines = [
        *(f"#define USES_{name.upper()}" for name in module.weak),
        '#include "module.h"',
        *(declaration.replace("@", other) for other, (declaration, _) in uses),
        f"__device__ int {own}_count = {number()};",
        f"static __device__ int {own}_secret = {number()};",
        f"__constant__ int {own}_table[2] = {{{number()}, {number()}}};",
        f"__device__ int *{own}_pointer = &{rng.choice(targets)};",
        f"__device__ int {own}_pure(int x) {{ return mix(x, {number()}); }}",
        f"OUT_OF_LINE inline __device__ int {own}_helper(int x) {{ return x * {number()}; }}",
    ]
    terms = [
        *(expression.replace("@", other) for other, (_, expression) in uses),
        *(use_of_weak(module, name) for name in module.weak),
        *(USES[use][1].replace("@", own) for use in ("count", "table", "pointer")),
        f"{own}_helper(x)",
        f"++{own}_secret",
        "++visits",
    ]
    if with_function_pointers:
        more_lines, more_terms = function_pointers(module)
        lines += more_lines
        terms += more_terms
    result = f"launch({own}_kernel, step)"
    if with_callbacks:
        lines += callbacks(module, rng)
        result = f"with_callbacks({result}, {own}_maker, {own}_caller)"
    constants = {"set": f"{own}_table"} | (
        {"tune": WEAK["scale"]} if "scale" in module.weak else {}
    )
    lines += [
        f"__device__ int {own}_step(int x) {{",
        "  static int visits;",
        *(f"  x = mix(x, {term});" for term in terms),
        "  return x;",
        "}",
        f"__global__ void {own}_kernel(int *out) {{ *out = {own}_step({number()}); }}",
        f'extern "C" API int {own}_run(int step) {{ return {result}; }}',
        *(
            f'extern "C" API int {own}_{entry}(int step) {{ return rewrite({name}, 100 + step); }}'
            for entry, name in constants.items()
        ),
    ]
    return "\n".join(lines) + "\n"


def rewriters_of(module: Module) -> list[str]:
    """The host functions that write to a __constant__."""
    return [f"{module.slot}_set"] + [f"{module.slot}_tune"] * ("scale" in module.weak)

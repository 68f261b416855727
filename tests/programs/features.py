"""What a random program is made of. In each text, @ stands for a name of that one instance, and #
for a random number.

A feature is declared in the header and defined in one file. Kernels of any file then use it, with
the value so far in `x`. Each use must give the same result however the program is linked.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    header: str
    definition: str
    uses: list[str]
    host: str = ""  # runs in the defining file, before each round of launches
    calls_through_pointers: bool = False


FEATURES = {
    "function_table": Feature(
        "extern __constant__ Op @_table[3]; __device__ int @_first(int), @_second(int);",
        "__device__ __noinline__ int @_first(int x) { return x * #; }"
        "__device__ int @_second(int x) { return x + #; }"
        "static __device__ int @_third(int x) { return x ^ #; }"
        "__constant__ Op @_table[3] = {@_first, @_second, @_third};",
        ["@_table[x % 3](x)", "@_first(x) + @_second(x)", "@_table[0] == @_first"],
        calls_through_pointers=True,
    ),
    "function_variable": Feature(
        "extern __device__ Op @_hook; template <int N> __device__ int @_add(int x) { return x + N; }",
        "__device__ Op @_hook = @_add<1>;",
        ["@_hook(x)", "(@_hook = @_add<#>, 0)", "@_hook == @_add<1>"],
        calls_through_pointers=True,
    ),
    "pointers_in_constant": Feature(
        "struct @_Row { int *count; const char *name; const int *weights; };"
        "extern __constant__ @_Row @_rows[2]; extern __device__ int @_count;",
        "__device__ int @_count = #; static __device__ const int @_weights[2] = {#, #};"
        '__constant__ @_Row @_rows[2] = {{&@_count, "left#", @_weights}, {&@_count, "right#", @_weights}};',
        [
            "++*@_rows[x & 1].count",
            "@_rows[x & 1].name[x % 5] + @_count",
            "@_rows[0].weights[x & 1]",
        ],
    ),
    "virtual_class": Feature(
        "struct @_Shape : Base { int side; __device__ @_Shape(int); __device__ int at(int) const override; };"
        "extern __device__ Base *@_kept;",
        "__device__ Base *@_kept; __device__ @_Shape::@_Shape(int n) : side(n % #) {}"
        "__device__ int @_Shape::at(int x) const { return side * # + x % 7; }",
        ["(@_kept = new @_Shape(x), 0)", "@_kept ? @_kept->at(x) : 0", "@_Shape(x).at(x)"],
        calls_through_pointers=True,
    ),
    "template_class": Feature(
        "template <int N> struct @_Poly : Base {"
        "  __device__ int at(int x) const override { static int calls; return x % N + ++calls; } };"
        "extern __device__ Base *@_any;",
        "__device__ Base *@_any;",
        ["(@_any = new @_Poly<3>, 0)", "(@_any = new @_Poly<#>, 0)", "@_any ? @_any->at(x) : 0"],
        calls_through_pointers=True,
    ),
    "vtable_in_constant": Feature(
        "struct @_Law : Base { __device__ int at(int) const override; };"
        "extern __constant__ const Base *const @_laws[1];",
        "__device__ int @_Law::at(int x) const { return x % # + 1; } __device__ @_Law @_law;"
        "__constant__ const Base *const @_laws[1] = {&@_law};",
        ["@_laws[x < 0]->at(x)", "@_Law().at(x)"],
        calls_through_pointers=True,
    ),
    "statics": Feature(
        "inline __device__ int &@_inline() { static int value = #; return value; }"
        "__device__ int @_next(), @_look(int);",
        "__device__ int @_next() { static int value; return value += #; }"
        "__device__ int @_look(int x) { static const int table[] = {#, #, #, #}; return table[x & 3]; }",
        ["++@_inline()", "@_inline()", "@_next()", "@_look(x)"],
    ),
    "strings": Feature(
        "extern __device__ const char *const @_label; extern __device__ const char *@_seen;"
        "__device__ const char *@_name();",
        '__device__ const char *const @_label = "label @"; __device__ const char *@_seen;'
        '__device__ const char *@_name() { return "name @"; }',
        [
            "(@_seen = @_label)[x % 6]",
            "(@_seen = @_name())[x % 5]",
            "(@_seen == @_label) + 2 * (@_seen == @_name())",
        ],
    ),
    "shared_memory": Feature(
        "extern __shared__ int @_tile[32]; __device__ int @_stage(int); extern __device__ Op @_staged;",
        "__shared__ int @_tile[32];"
        "__device__ int @_stage(int x) { __shared__ volatile int own[#]; own[1] = x; return own[1] + 1; }"
        "__device__ Op @_staged;",
        ["@_stage(x)", "(((volatile int *)@_tile)[x & 31] = x, @_stage(x) + @_tile[x & 31])"],
    ),
    "shared_by_pointer": Feature(
        "extern __device__ Op @_op;",
        "__device__ int @_stage(int x) { __shared__ volatile int own[#]; own[1] = x; return own[1] + 2; }"
        "__device__ Op @_op = @_stage;",
        ["@_op(x)"],
        calls_through_pointers=True,
    ),
    "managed": Feature(
        "extern __managed__ int @_level;",
        "__managed__ int @_level = #;",
        ["++@_level", "@_level"],
        host="@_level += #;",
    ),
    "rewritten_constant": Feature(
        "extern __constant__ int @_gain; template <class T> __device__ T @_total = #;",
        "__constant__ int @_gain = #;",
        ["@_gain", "@_total<int> += @_gain", "@_total<long>++"],
        host="{ const int gain = round + #; cudaMemcpyToSymbol(@_gain, &gain, sizeof gain); }",
    ),
    "texture": Feature(
        "__device__ int @_texel(int);",
        "static __device__ cudaTextureObject_t @_texture;"
        "__device__ int @_texel(int x) { return tex1Dfetch<int>(@_texture, x & 3); }",
        ["@_texel(x)"],
        host="{ const auto made = make_texture(#); cudaMemcpyToSymbol(@_texture, &made, sizeof made); }",
    ),
    "printf": Feature(
        "__device__ int @_say(int);",
        '__device__ int @_say(int x) { assert(x >= 0); printf("@ says %d\\n", x); return #; }',
        ["@_say(x)", '(printf("%s %d\\n", "here", x), 0)'],
    ),
    "recursion": Feature(
        "__device__ int @_down(int);"
        "inline __device__ int @_up(int n) { return n ? @_down(n - 1) * 3 + n : #; }",
        "__device__ int @_down(int n) { return n ? @_up(n - 1) + @_up(n / 2) : #; }",
        ["@_up(x % 5)", "@_down(x % 4)"],
    ),
    "nested_launch": Feature(
        "__global__ void @_child(int);",
        "__global__ void @_child(int x) { atomicAdd(&from_children, x % #); }",
        ["(@_child<<<1, 2>>>(x), 0)"],
    ),
    "inline_ptx": Feature(
        "__device__ int @_bits(int);",
        "__device__ int @_bits(int x) {"
        '  asm("{ .reg .b32 t; .reg .pred p; setp.gt.s32 p, %0, #; selp.b32 t, 3, 5, p;"'
        '      " mad.lo.s32 %0, %0, t, 1; }" : "+r"(x)); return x; }',
        ["@_bits(x)"],
    ),
    "mathematics": Feature(
        "__device__ int @_wave(int);",
        "__device__ int @_wave(int x) { return int(100.5 + 50 * sin(1e9 * (x % #))) + 7000 / (x % 9 + 1); }",
        ["@_wave(x)"],
    ),
}

COMMON = """#include <cassert>
#include <cstdio>
typedef int (*Op)(int);
struct Base { __device__ virtual int at(int) const = 0; };
extern __device__ int from_children;
cudaTextureObject_t make_texture(int first);
"""

MAIN = """__device__ int from_children;
cudaTextureObject_t make_texture(int first) {
  const int values[4] = {first, 2 * first, 3, 4};
  cudaResourceDesc resource{cudaResourceTypeLinear};
  cudaMalloc(&resource.res.linear.devPtr, sizeof values);
  cudaMemcpy(resource.res.linear.devPtr, values, sizeof values, cudaMemcpyHostToDevice);
  resource.res.linear.desc = cudaCreateChannelDesc<int>();
  resource.res.linear.sizeInBytes = sizeof values;
  const cudaTextureDesc description{};
  cudaTextureObject_t made = 0;
  cudaCreateTextureObject(&made, &resource, &description, nullptr);
  return made;
}
int main() {
  int *slot = nullptr, value = 0, children = 0;
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  cudaMalloc(&slot, sizeof value);
  cudaMemset(slot, 0, sizeof value);
  for (int round = 0; round < 3; round++) {
    for (auto prepare : {PREPARATIONS}) prepare(round);
    for (auto launch : {LAUNCHES}) {
      launch(slot);
      if (cudaGetLastError() || cudaDeviceSynchronize()) return 1;
      cudaMemcpy(&value, slot, sizeof value, cudaMemcpyDeviceToHost);
      cudaMemcpyFromSymbol(&children, from_children, sizeof children);
      printf("%d %d\\n", value, children);
    }
  }
}
"""

/* Each proof is a short story, told in values that the static build would compute too. In
 *
 *   opener +libcounter.so counter=1 +left_plugin.so left=2 counter=3
 *
 * a library counts to 1, a plugin is opened and must count on to 2, and the library must see that.
 * docs/assumptions.md lists the behaviours of NVIDIA's software that the stories depend on. */
#include "doctor/proofs.h"

#define COUNTER_THEN_PLUGIN "opener +libcounter.so counter=1 +left_plugin.so "
#define SOLVER_THEN_PLUGIN \
  "+libsolver.so choose_builtin=1 solve=7 +light.so choose_light=1 solve=101 "
#define OPEN_EARLY "open such plugins before the first launch, or put them in a group"

const struct proof proofs[] = {
    {.name = "stock",
     .claim = "a program that rdclink had no part in runs",
     .command = "stock_program counter=1 counter=2",
     .advice = "see that the GPU is free, and that the driver is new enough for the toolkit"},
    {.name = "image",
     .claim = "a program's image holds the device code of its libraries",
     .command = "linked_program left=1 right=2 counter=3",
     .advice = "do not share device code between binaries; link those libraries statically"},
    {.name = "load-time-link",
     .claim = "the driver links the libraries of a program that has no image",
     .command = "plain_program left=1 right=2 counter=3",
     .advice = "link every program and plugin with rdclink, so that it has an image"},
    {.name = "join",
     .claim = "a library joins an image that is not yet in use",
     .command = "opener +libleft.so start_driver +libright.so left=1 right=2 counter=3",
     .advice = "do not open libraries that share device code one by one; put them in a group"},
    {.name = "group",
     .claim = "a member joins the image of its group after that has run",
     .command = "opener +left_member.so left=1 +right_member.so right=2 counter=3 left=4",
     .also_needs = "libboth.rdcgroup.so",
     .advice = "open all members of a group before the first launch"},
    {.name = "late-image",
     .claim = "a plugin with an image shares variables that are in use",
     .command = COUNTER_THEN_PLUGIN "left=2 counter=3 left=4",
     .advice = OPEN_EARLY},
    {.name = "late-image-lto",
     .claim = "a plugin with device LTO shares variables that are in use",
     .command = "opener +libcounter_lto.so counter=1 +right_lto.so right=2 counter=3 right=4",
     .advice = "build such plugins without -dlto, or put them in a group"},
    {.name = "late-driver-link",
     .claim = "a library without an image shares variables that are in use",
     .command = "opener +libleft.so left=1 +libright.so right=2 left=3 counter=4",
     .advice = "give such libraries an image with --resolve, or put them in a group"},
    {.name = "late-program",
     .claim = "a plugin shares the variables of the program that opens it",
     .command = "lending_program counter=1 +right_plugin.so right=2 counter=3 right=4",
     .advice = "put the program and its plugins in a group"},
    {.name = "late-static",
     .claim = "a late plugin shares the static variable of a function",
     .command =
         "opener +liblender.so lender_static=1 +borrower.so borrower_static=2 lender_static=3",
     .advice = "move the static out of its function, or put the plugins in a group"},
    {.name = "late-managed",
     .claim = "a late plugin shares a managed variable, and has one of its own",
     .command = "opener +liblender.so lender_managed=1 +borrower.so borrower_managed=2 "
                "add_ten_to_managed=12 borrower_managed=13 lender_managed=14 "
                "add_ten_to_own_managed=30 borrower_own_managed=31 add_ten_to_own_managed=41",
     .advice = "use cudaMallocManaged in place of __managed__, or put the plugins in a group"},
    {.name = "late-constant",
     .claim = "a late plugin without PTX sees each rewrite of a constant",
     .command = "opener +liblender.so lender_factor=2 +reader.so reader_factor=2 "
                "stale_reads_in_stream=0 lender_factor=149",
     .advice = "make the constant __device__, or put the plugins in a group"},
    {.name = "late-constant-graph",
     .claim = "a late kernel in a captured graph sees each rewrite of a constant",
     .command = "opener +liblender.so lender_factor=2 +reader.so stale_reads_in_graph=0 "
                "lender_factor=149",
     .advice = "do not capture the kernels of late plugins that read another binary's constant"},
    {.name = "late-pointer",
     .claim = "a late plugin calls into an earlier image through a pointer",
     .command = "opener +liblender.so store_function=1 +borrower.so call_stored_function=2 "
                "store_function=3",
     .advice = "put binaries that pass function pointers or virtual objects in a group"},
    {.name = "callback-virtual",
     .claim = "a kernel that has run calls a late plugin's override, and its old objects",
     .command = "opener " SOLVER_THEN_PLUGIN "choose_builtin=1 solve=7",
     .advice = OPEN_EARLY},
    {.name = "callback-pointer",
     .claim = "an old function pointer finds its constants after such a plugin",
     .command = "opener +libsolver.so store_pointer=1 call_pointer=14 +light.so choose_light=1 "
                "solve=101 call_pointer=14",
     .advice = "make such constants __device__, or " OPEN_EARLY},
    {.name = "callback-same-names",
     .claim = "two such plugins with the same names each keep their own",
     .command = "opener " SOLVER_THEN_PLUGIN "+heavy.so choose_heavy=1 solve=201 choose_light=1 "
                "solve=102 choose_heavy=1 solve=202",
     .advice = "give each plugin's device code a namespace of its own"},
    {.name = "second-context",
     .claim = "a late plugin uses the variables of the current context",
     .command = COUNTER_THEN_PLUGIN "left=2 enter_new_context left=1 counter=2 leave_context "
                                    "left=3 counter=4",
     .advice = "use one context and one GPU in a process, or " OPEN_EARLY},
    {.name = "green-context",
     .claim = "a late kernel in a green context uses the primary context's variables",
     .command = COUNTER_THEN_PLUGIN "left=2 enter_green_context left=3 counter=4",
     .advice = "do not use green contexts, or " OPEN_EARLY},
    {.name = "other-stream",
     .claim = "a late kernel in a stream of another context uses that context's variables",
     .command = COUNTER_THEN_PLUGIN "left=2 left_in_other_stream=1 left_in_other_stream=2 "
                                    "counter=3",
     .advice = "make a stream's context current before a launch, or " OPEN_EARLY},
    {.name = "device-reset",
     .claim = "a late plugin shares the new variables after cudaDeviceReset",
     .command = COUNTER_THEN_PLUGIN "left=2 reset_device left=1 counter=2",
     .advice = "do not call cudaDeviceReset, or " OPEN_EARLY},
    {.name = "handle-cudart",
     .claim = "cudart launches a late kernel by its handle from cudaGetKernel",
     .command = COUNTER_THEN_PLUGIN "left_by_handle_in_cudart=2 counter=3",
     .advice = "launch late kernels by name, or " OPEN_EARLY},
    {.name = "handle-driver",
     .claim = "the driver launches a late kernel by its handle from cudaGetKernel",
     .command = COUNTER_THEN_PLUGIN "left_by_handle_in_driver=2 counter=3",
     .advice = "launch late kernels by name, or " OPEN_EARLY},
    {.name = "reopen",
     .claim = "a library that shares nothing can be closed, and then starts anew",
     .command = "opener +libcounter.so -libcounter.so +libcounter.so counter=1 -libcounter.so "
                "+libcounter.so counter=1",
     .advice = "do not call dlclose on libraries with device code"},
    {.name = "reopen-late",
     .claim = "a late plugin can be closed and opened again, and the values stay",
     .command = COUNTER_THEN_PLUGIN "left=2 -left_plugin.so +left_plugin.so left=3 "
                                    "-left_plugin.so counter=4",
     .advice = "do not call dlclose on plugins that share device code"},
    {.name = "eager-loading",
     .claim = "libraries join and bind with CUDA_MODULE_LOADING=EAGER",
     .command = "opener +libcounter.so +libleft.so left=1 counter=2 +libright.so right=3 left=4",
     .loads_eagerly = true,
     .advice = "leave CUDA_MODULE_LOADING at LAZY"},
    {.name = "lto-parts",
     .claim = "the parts of device LTO share their variables and constants",
     .command = "lto_program tables=218 lookup=27602 set_scale_to_three tables=320 lookup=37602 "
                "advance_position=3 tables=325 lookup=38703",
     .advice = "link with --lto-parts 1"},
};

const size_t proof_count = COUNT_OF(proofs);

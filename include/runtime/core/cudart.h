#pragma once

#include "runtime/core/calls.h"
#include "runtime/core/own.h"

/* These have no stand-ins, so they are cudart's own. */
#pragma GCC visibility push(default)
void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
void __cudaRegisterHostVar(void **handle, const char *name, void *address, size_t size);
int cudaRuntimeGetVersion(int *version);
int cudaPeekAtLastError(void);
int cudaGetLastError(void);
int cudaFree(void *memory);
#pragma GCC visibility pop

enum { CUDA_ERROR_NOT_SUPPORTED = 801 };

/* Every argument of the functions in calls.h is passed as one or two of these. */
typedef uintptr_t word;
enum { MOST_WORDS = 10 };

#define CALL_NUMBER(name, ...) CALL_##name,
enum call { ROUTED_CALLS(CALL_NUMBER) REGISTERING_CALLS(CALL_NUMBER) CALL_COUNT };

/* These find and call a shared cudart's own function. The first use of each waits for the loader.
 */
word cudart_function(enum call call);
word cudart_call(enum call call, const word *words);
#define CUDART_CALL(name, ...) cudart_call(CALL_##name, (word[MOST_WORDS]){__VA_ARGS__})
/* Finds what a registration calls, which may then be made with the lock. */
void cudart_prepare(void);
int cudart_major(void);

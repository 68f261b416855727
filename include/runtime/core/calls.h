/* The functions of cudart that take or give a kernel or a variable by its host address. Each row
 * has the name, the number of words that the arguments fill (at least 5), which word matters, and
 * how. A function that is not here fails for a late link, with a CUDA error. */
#pragma once

#define STAND_IN_PREFIX "rdclink_stand_in_"

#define ROUTED_CALLS(X) LAUNCHING_CALLS(X) OTHER_CALLS(X)

#define LAUNCHING_CALLS(X)                                       \
  X(cudaLaunchKernel, 8, 0, LAUNCH)                              \
  X(cudaLaunchKernel_ptsz, 8, 0, LAUNCH | PER_THREAD)            \
  X(cudaLaunchCooperativeKernel, 8, 0, LAUNCH)                   \
  X(cudaLaunchCooperativeKernel_ptsz, 8, 0, LAUNCH | PER_THREAD) \
  X(cudaLaunchKernelExC, 5, 1, LAUNCH_EX)                        \
  X(cudaLaunchKernelExC_ptsz, 5, 1, LAUNCH_EX | PER_THREAD)      \
  X(__cudaLaunchKernel, 8, 0, LAUNCH)                            \
  X(__cudaLaunchKernel_ptsz, 8, 0, LAUNCH | PER_THREAD)

#define OTHER_CALLS(X)                                                    \
  X(cudaLaunchCooperativeKernelMultiDevice, 5, 0, LAUNCH_ON_MANY)         \
  X(__cudaGetKernel, 5, 1, GETS_TOKEN)                                    \
  X(cudaGetKernel, 5, 1, GETS_HANDLE)                                     \
  X(cudaGetFuncBySymbol, 5, 1, GETS_FUNCTION)                             \
  X(cudaFuncGetAttributes, 5, 1, KERNEL)                                  \
  X(cudaFuncGetName, 5, 1, KERNEL)                                        \
  X(cudaFuncGetParamCount, 5, 0, KERNEL)                                  \
  X(cudaFuncGetParamInfo, 5, 0, KERNEL)                                   \
  X(cudaFuncSetAttribute, 5, 0, SETS_KERNEL)                              \
  X(cudaFuncSetCacheConfig, 5, 0, SETS_KERNEL)                            \
  X(cudaFuncSetSharedMemConfig, 5, 0, KERNEL)                             \
  X(cudaKernelSetAttributeForDevice, 5, 0, SETS_FOR_DEVICE)               \
  X(cudaOccupancyAvailableDynamicSMemPerBlock, 5, 1, KERNEL)              \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessor, 5, 1, KERNEL)          \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, 5, 1, KERNEL) \
  X(cudaOccupancyMaxActiveClusters, 5, 1, KERNEL)                         \
  X(cudaOccupancyMaxPotentialClusterSize, 5, 1, KERNEL)                   \
  X(cudaGraphAddKernelNode, 5, 4, ADDS_NODE)                              \
  X(cudaGraphKernelNodeSetParams, 5, 1, SETS_NODE)                        \
  X(cudaGraphExecKernelNodeSetParams, 5, 2, SETS_NODE)                    \
  X(cudaGraphAddNode, 6, 5, ADDS_NODE | ANY_TYPE | SHORTER_IN_12)         \
  X(cudaGraphAddNode_v2, 6, 5, ADDS_NODE | ANY_TYPE)                      \
  X(cudaGraphNodeSetParams, 5, 1, SETS_NODE | ANY_TYPE)                   \
  X(cudaGraphExecNodeSetParams, 5, 2, SETS_NODE | ANY_TYPE)               \
  X(cudaGraphKernelNodeGetParams, 5, 1, READS_NODE)                       \
  X(cudaGraphNodeGetParams, 5, 1, READS_NODE | ANY_TYPE)                  \
  X(cudaGraphAddDependencies, 5, 4, ORDERS_NODES | SHORTER_IN_12)         \
  X(cudaGraphAddDependencies_v2, 5, 4, ORDERS_NODES)                      \
  X(cudaGetSymbolAddress, 5, 1, EXPOSES)                                  \
  X(cudaGetSymbolSize, 5, 1, VARIABLE)                                    \
  X(cudaMemcpyToSymbol, 5, 0, WRITES)                                     \
  X(cudaMemcpyToSymbol_ptds, 5, 0, WRITES | PER_THREAD)                   \
  X(cudaMemcpyToSymbolAsync, 6, 0, WRITES_ASYNC)                          \
  X(cudaMemcpyToSymbolAsync_ptsz, 6, 0, WRITES_ASYNC | PER_THREAD)        \
  X(cudaMemcpyFromSymbol, 5, 1, VARIABLE)                                 \
  X(cudaMemcpyFromSymbol_ptds, 5, 1, VARIABLE)                            \
  X(cudaMemcpyFromSymbolAsync, 6, 1, VARIABLE)                            \
  X(cudaMemcpyFromSymbolAsync_ptsz, 6, 1, VARIABLE)                       \
  X(cudaGraphAddMemcpyNodeToSymbol, 9, 4, EXPOSES)                        \
  X(cudaGraphAddMemcpyNodeFromSymbol, 9, 5, VARIABLE)                     \
  X(cudaGraphMemcpyNodeSetParamsToSymbol, 6, 1, EXPOSES)                  \
  X(cudaGraphMemcpyNodeSetParamsFromSymbol, 6, 2, VARIABLE)               \
  X(cudaGraphExecMemcpyNodeSetParamsToSymbol, 7, 2, EXPOSES)              \
  X(cudaGraphExecMemcpyNodeSetParamsFromSymbol, 7, 3, VARIABLE)           \
  X(__cudaInitModule, 5, 0, INITIALIZES)

/* Those with which a module's host code registers its symbols. */
#define REGISTERING_CALLS(X) \
  X(__cudaRegisterFunction, 10) X(__cudaRegisterVar, 8) X(__cudaRegisterManagedVar, 8)

#define WORDS_5(T) T a, T b, T c, T d, T e
#define WORDS_6(T) WORDS_5(T), T f
#define WORDS_7(T) WORDS_6(T), T g
#define WORDS_8(T) WORDS_7(T), T h
#define WORDS_9(T) WORDS_8(T), T i
#define WORDS_10(T) WORDS_9(T), T j

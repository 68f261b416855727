/* The functions of cudart that take a kernel or a variable by its host address. Each row has the
 * name, the number of words that the arguments fill (at least 5), which word matters, and how. A
 * function that is not here fails for a late link, with a CUDA error. */
#pragma once

#define STAND_IN_PREFIX "rdclink_stand_in_"

#define ROUTED_CALLS(X)                                                   \
  X(cudaLaunchKernel, 8, 0, KERNEL)                                       \
  X(cudaLaunchKernel_ptsz, 8, 0, KERNEL)                                  \
  X(cudaLaunchCooperativeKernel, 8, 0, KERNEL)                            \
  X(cudaLaunchCooperativeKernel_ptsz, 8, 0, KERNEL)                       \
  X(cudaLaunchKernelExC, 5, 1, KERNEL)                                    \
  X(cudaLaunchKernelExC_ptsz, 5, 1, KERNEL)                               \
  X(__cudaGetKernel, 5, 1, GETS_TOKEN)                                    \
  X(__cudaLaunchKernel, 8, 0, TOKEN)                                      \
  X(__cudaLaunchKernel_ptsz, 8, 0, TOKEN)                                 \
  X(cudaGetKernel, 5, 1, GETS_HANDLE)                                     \
  X(cudaGetFuncBySymbol, 5, 1, KERNEL)                                    \
  X(cudaFuncGetAttributes, 5, 1, KERNEL)                                  \
  X(cudaFuncGetName, 5, 1, KERNEL)                                        \
  X(cudaFuncGetParamInfo, 5, 0, KERNEL)                                   \
  X(cudaFuncSetAttribute, 5, 0, KERNEL)                                   \
  X(cudaFuncSetCacheConfig, 5, 0, KERNEL)                                 \
  X(cudaFuncSetSharedMemConfig, 5, 0, KERNEL)                             \
  X(cudaOccupancyAvailableDynamicSMemPerBlock, 5, 1, KERNEL)              \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessor, 5, 1, KERNEL)          \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, 5, 1, KERNEL) \
  X(cudaOccupancyMaxActiveClusters, 5, 1, KERNEL)                         \
  X(cudaOccupancyMaxPotentialClusterSize, 5, 1, KERNEL)                   \
  X(cudaGraphAddKernelNode, 5, 4, KERNEL_NODE)                            \
  X(cudaGraphKernelNodeSetParams, 5, 1, KERNEL_NODE)                      \
  X(cudaGraphExecKernelNodeSetParams, 5, 2, KERNEL_NODE)                  \
  X(cudaGraphAddNode, 6, 5, NEW_NODE)                                     \
  X(cudaGraphAddNode_v2, 6, 5, ANY_NODE)                                  \
  X(cudaGraphNodeSetParams, 5, 1, ANY_NODE)                               \
  X(cudaGraphExecNodeSetParams, 5, 2, ANY_NODE)                           \
  X(cudaGetSymbolAddress, 5, 1, VARIABLE)                                 \
  X(cudaGetSymbolSize, 5, 1, VARIABLE)                                    \
  X(cudaMemcpyToSymbol, 5, 0, VARIABLE)                                   \
  X(cudaMemcpyToSymbol_ptds, 5, 0, VARIABLE)                              \
  X(cudaMemcpyToSymbolAsync, 6, 0, VARIABLE)                              \
  X(cudaMemcpyToSymbolAsync_ptsz, 6, 0, VARIABLE)                         \
  X(cudaMemcpyFromSymbol, 5, 1, VARIABLE)                                 \
  X(cudaMemcpyFromSymbol_ptds, 5, 1, VARIABLE)                            \
  X(cudaMemcpyFromSymbolAsync, 6, 1, VARIABLE)                            \
  X(cudaMemcpyFromSymbolAsync_ptsz, 6, 1, VARIABLE)                       \
  X(cudaGraphAddMemcpyNodeToSymbol, 9, 4, VARIABLE)                       \
  X(cudaGraphAddMemcpyNodeFromSymbol, 9, 5, VARIABLE)                     \
  X(cudaGraphMemcpyNodeSetParamsToSymbol, 6, 1, VARIABLE)                 \
  X(cudaGraphMemcpyNodeSetParamsFromSymbol, 6, 2, VARIABLE)               \
  X(cudaGraphExecMemcpyNodeSetParamsToSymbol, 7, 2, VARIABLE)             \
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

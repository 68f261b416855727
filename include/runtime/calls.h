/* The functions of cudart that take a kernel or a variable by its host address. Each row has the
 * name, the number of words that the arguments fill (at least 6), which word matters, and how. A
 * function that is not here fails for a late link, with a CUDA error. */
#ifndef RDCLINK_RUNTIME_CALLS_H
#define RDCLINK_RUNTIME_CALLS_H

#define STAND_IN_PREFIX "rdclink_stand_in_"

#define CUDART_CALLS(X)                                                                            \
  X(cudaLaunchKernel, 8, 0, KERNEL)                                                                \
  X(cudaLaunchKernel_ptsz, 8, 0, KERNEL)                                                           \
  X(cudaLaunchCooperativeKernel, 8, 0, KERNEL)                                                     \
  X(cudaLaunchCooperativeKernel_ptsz, 8, 0, KERNEL)                                                \
  X(cudaLaunchKernelExC, 6, 1, KERNEL)                                                             \
  X(cudaLaunchKernelExC_ptsz, 6, 1, KERNEL)                                                        \
  X(__cudaGetKernel, 6, 1, GETS_TOKEN)                                                             \
  X(__cudaLaunchKernel, 8, 0, TOKEN)                                                               \
  X(__cudaLaunchKernel_ptsz, 8, 0, TOKEN)                                                          \
  X(cudaGetKernel, 6, 1, GETS_HANDLE)                                                              \
  X(cudaGetFuncBySymbol, 6, 1, KERNEL)                                                             \
  X(cudaFuncGetAttributes, 6, 1, KERNEL)                                                           \
  X(cudaFuncGetName, 6, 1, KERNEL)                                                                 \
  X(cudaFuncGetParamInfo, 6, 0, KERNEL)                                                            \
  X(cudaFuncSetAttribute, 6, 0, KERNEL)                                                            \
  X(cudaFuncSetCacheConfig, 6, 0, KERNEL)                                                          \
  X(cudaFuncSetSharedMemConfig, 6, 0, KERNEL)                                                      \
  X(cudaOccupancyAvailableDynamicSMemPerBlock, 6, 1, KERNEL)                                       \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessor, 6, 1, KERNEL)                                   \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, 6, 1, KERNEL)                          \
  X(cudaOccupancyMaxActiveClusters, 6, 1, KERNEL)                                                  \
  X(cudaOccupancyMaxPotentialClusterSize, 6, 1, KERNEL)                                            \
  X(cudaGraphAddKernelNode, 6, 4, KERNEL_NODE)                                                     \
  X(cudaGraphKernelNodeSetParams, 6, 1, KERNEL_NODE)                                               \
  X(cudaGraphExecKernelNodeSetParams, 6, 2, KERNEL_NODE)                                           \
  X(cudaGraphAddNode, 6, 5, NEW_NODE)                                                              \
  X(cudaGraphAddNode_v2, 6, 5, ANY_NODE)                                                           \
  X(cudaGraphNodeSetParams, 6, 1, ANY_NODE)                                                        \
  X(cudaGraphExecNodeSetParams, 6, 2, ANY_NODE)                                                    \
  X(cudaGetSymbolAddress, 6, 1, VARIABLE)                                                          \
  X(cudaGetSymbolSize, 6, 1, VARIABLE)                                                             \
  X(cudaMemcpyToSymbol, 6, 0, VARIABLE)                                                            \
  X(cudaMemcpyToSymbol_ptds, 6, 0, VARIABLE)                                                       \
  X(cudaMemcpyToSymbolAsync, 6, 0, VARIABLE)                                                       \
  X(cudaMemcpyToSymbolAsync_ptsz, 6, 0, VARIABLE)                                                  \
  X(cudaMemcpyFromSymbol, 6, 1, VARIABLE)                                                          \
  X(cudaMemcpyFromSymbol_ptds, 6, 1, VARIABLE)                                                     \
  X(cudaMemcpyFromSymbolAsync, 6, 1, VARIABLE)                                                     \
  X(cudaMemcpyFromSymbolAsync_ptsz, 6, 1, VARIABLE)                                                \
  X(cudaGraphAddMemcpyNodeToSymbol, 9, 4, VARIABLE)                                                \
  X(cudaGraphAddMemcpyNodeFromSymbol, 9, 5, VARIABLE)                                              \
  X(cudaGraphMemcpyNodeSetParamsToSymbol, 6, 1, VARIABLE)                                          \
  X(cudaGraphMemcpyNodeSetParamsFromSymbol, 6, 2, VARIABLE)                                        \
  X(cudaGraphExecMemcpyNodeSetParamsToSymbol, 7, 2, VARIABLE)                                      \
  X(cudaGraphExecMemcpyNodeSetParamsFromSymbol, 7, 3, VARIABLE)                                    \
  X(__cudaRegisterFunction, 10, 0, REGISTERS_KERNEL)                                               \
  X(__cudaRegisterVar, 8, 0, REGISTERS_VARIABLE)                                                   \
  X(__cudaRegisterManagedVar, 8, 0, REGISTERS_MANAGED)                                             \
  X(__cudaInitModule, 6, 0, INITIALIZES)

#endif

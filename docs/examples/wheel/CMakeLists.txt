cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "")
project(sides LANGUAGES CXX CUDA)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(RdcLink REQUIRED)
rdclink_enable()

set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
# The others are where NVIDIA's wheels put libcudart.so.13 and libcudart.so.12.
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../nvidia/cu13/lib;$ORIGIN/../nvidia/cuda_runtime/lib")

add_library(counter SHARED ../setuptools/counter.cu)
foreach(side left right)
  Python_add_library(${side} MODULE WITH_SOABI ../setuptools/side.cu)
  target_compile_definitions(${side} PRIVATE SIDE=${side})
  target_link_libraries(${side} PRIVATE counter)
endforeach()
install(TARGETS counter left right DESTINATION sides)

cmake_minimum_required(VERSION 3.22)
project(solver CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)

add_library(solver SHARED solver.cu)
target_include_directories(solver PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
export(TARGETS solver FILE solver-config.cmake)

add_executable(simulate main.cpp)
target_link_libraries(simulate PRIVATE solver ${CMAKE_DL_LIBS})

# Built apart from the solver, which knows nothing of these.
cmake_minimum_required(VERSION 3.22)
project(plugins CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
find_package(solver REQUIRED)

foreach(force spring pendulum)
  add_library(${force} MODULE ${force}.cu)
  target_link_libraries(${force} PRIVATE solver)
endforeach()

cmake_minimum_required(VERSION 3.22)
project(example LANGUAGES CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)

find_package(RdcLink REQUIRED)
rdclink_enable()

add_library(provider SHARED ../sources/provider.cu)
add_library(consumer SHARED ../sources/consumer.cu)
target_link_libraries(consumer PRIVATE provider)
add_executable(run ../sources/main.cpp)
target_link_libraries(run PRIVATE consumer)

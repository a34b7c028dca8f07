# A user's project. It takes segue from SEGUE_GIT_URL if that is set, and otherwise from an installed package.
cmake_minimum_required(VERSION 3.25)
project(segue_consumer CXX)

if(SEGUE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(segue GIT_REPOSITORY "${SEGUE_GIT_URL}" GIT_TAG "${SEGUE_GIT_TAG}")
  FetchContent_MakeAvailable(segue)
else()
  find_package(segue 0.1 REQUIRED)
endif()

add_executable(layer layer.cpp)
target_link_libraries(layer PRIVATE segue::segue)

option(WITH_MATMUL "Add the program that needs Eigen" ON)
if(WITH_MATMUL)
  add_executable(product product.cpp)
  target_link_libraries(product PRIVATE segue::matmul)
endif()

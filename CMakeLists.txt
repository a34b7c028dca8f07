cmake_minimum_required(VERSION 3.25)
project(segue VERSION 0.1.0 DESCRIPTION "Lazy, fused indexed tensor operations on Kokkos" LANGUAGES CXX)

option(SEGUE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SEGUE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SEGUE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(SEGUE_ENABLE_MPI "Add segue::mpi, for tables that span MPI ranks" OFF)
option(SEGUE_INSTALL "Add segue's install rules" ${PROJECT_IS_TOP_LEVEL})
option(SEGUE_LINT "Merge the tests and examples into a few files, for clang-tidy" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/Dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/mpi/[^/]*$")
add_library(segue STATIC ${sources})
add_library(segue::segue ALIAS segue)
set_target_properties(segue PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(SEGUE_BUILD_TESTS)
  # Every test waits for the library, whose files spend most of their time on the same headers.
  set_target_properties(segue PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
endif()
target_compile_features(segue PUBLIC cxx_std_20)
target_include_directories(segue PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# src/ is compiled without Kokkos and xsimd, so one libsegue.a serves every Kokkos and every processor.
target_link_libraries(segue PUBLIC segue::hana INTERFACE Kokkos::kokkos segue::xsimd)
# A Kokkos that is part of the user's own build is not imported, so CMake would not treat it as system headers.
target_include_directories(segue SYSTEM INTERFACE
  $<BUILD_INTERFACE:$<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_INCLUDE_DIRECTORIES>>)

add_library(segue_matmul INTERFACE)
add_library(segue::matmul ALIAS segue_matmul)
set_target_properties(segue_matmul PROPERTIES EXPORT_NAME matmul)
target_link_libraries(segue_matmul INTERFACE segue::segue segue::matmul_dependencies)

include(cmake/OwnPrograms.cmake)
target_compile_options(segue PRIVATE $<TARGET_PROPERTY:segue_own_flags,INTERFACE_COMPILE_OPTIONS>)

if(SEGUE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SEGUE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SEGUE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(SEGUE_ENABLE_MPI)
  include(cmake/Mpi.cmake)
endif()
if(SEGUE_LINT)
  include(cmake/Lint.cmake)
endif()
if(SEGUE_INSTALL)
  include(cmake/Install.cmake)
endif()

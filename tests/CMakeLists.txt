option(SEGUE_FULL_TEST_MATRIX "Test every element type and layout, not one or two for each operation" OFF)
option(SEGUE_TEST_ONLY_MATRIX "Leave out the test files that have no more to test in the full matrix" OFF)
option(SEGUE_TEST_DEVICE_SCHEDULES "Run the tests through the device kernels, on the OpenMP space" OFF)
option(SEGUE_TEST_COMPILE_ERRORS "Test the messages of programs that must not compile" ON)
option(SEGUE_TEST_FLAGS "Test -ffast-math, and files for several processors in one program" OFF)
set(SEGUE_TEST_FILES "" CACHE STRING "The test files to build, such as contexts;gather. By default all are")
set(SEGUE_TEST_WITHOUT "" CACHE STRING "A regular expression for the names of test files to leave out")
set(SEGUE_TEST_OPTIMIZATION "" CACHE STRING "Flags, such as -O1, that override the build type's for the test cases")

find_package(Threads REQUIRED)

add_library(segue_test_settings INTERFACE)
target_link_libraries(segue_test_settings INTERFACE Threads::Threads)
target_include_directories(segue_test_settings INTERFACE .)
target_compile_definitions(segue_test_settings INTERFACE
  $<$<BOOL:${SEGUE_FULL_TEST_MATRIX}>:SEGUE_TEST_FULL_MATRIX>
  $<$<BOOL:${SEGUE_TEST_DEVICE_SCHEDULES}>:SEGUE_DETAIL_DEVICE_SCHEDULES_ON_HOST>)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(SEGUE_TEST_FILES)
  list(TRANSFORM SEGUE_TEST_FILES APPEND .cpp OUTPUT_VARIABLE sources)
elseif(SEGUE_TEST_WITHOUT)
  list(FILTER sources EXCLUDE REGEX "/(${SEGUE_TEST_WITHOUT})[.]cpp$")
elseif(SEGUE_TEST_ONLY_MATRIX)
  # The test of the stack stays too, since frames grow when kernels are inlined.
  foreach(source IN LISTS sources)
    file(STRINGS "${source}" uses REGEX "full_matrix|TEMPLATE_LIST_TEST_CASE|on_stack_of_128_kb")
    if(NOT uses)
      list(REMOVE_ITEM sources "${source}")
    endif()
  endforeach()
endif()
add_executable(segue_tests ${sources} support/main.cpp)
target_link_libraries(segue_tests PRIVATE segue::matmul segue_own_flags segue_test_settings Catch2::Catch2)
# Files that are compiled together share the kernels that they have in common.
set_target_properties(segue_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
target_compile_options(segue_tests PRIVATE ${SEGUE_TEST_OPTIMIZATION})
# clang warns of a deprecated call inside libstdc++ 12's own std::stable_sort. g++ still checks for ours.
target_compile_options(segue_tests PRIVATE $<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-Wno-deprecated-declarations>)
if(NOT segue_has_device)
  target_precompile_headers(segue_tests PRIVATE
    <segue/segue.hpp> <catch2/catch_test_macros.hpp> <catch2/catch_template_test_macros.hpp>)
  # g++ 12 loses, in a precompiled header, the pragma that hides its false warnings about its own AVX-512 intrinsics.
  target_compile_options(segue_tests PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
endif()

# Catch2 puts this prefix before the command that lists the cases too, where Kokkos's warnings would pass for names.
set_target_properties(segue_tests PROPERTIES CROSSCOMPILING_EMULATOR "${SEGUE_QUIETLY}")
include(Catch)
catch_discover_tests(segue_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS cases)

add_subdirectory(docs)
add_subdirectory(npy_exchange)
add_subdirectory(programs)
add_subdirectory(steps)

# These call the host compiler themselves, which cannot read a device's Kokkos.
if(NOT segue_has_device)
  include(../cmake/SyntaxCheck.cmake)
  add_subdirectory(headers)
  if(SEGUE_TEST_FLAGS)
    add_subdirectory(flags)
  endif()
  if(SEGUE_TEST_COMPILE_ERRORS)
    add_subdirectory(compile_errors)
  endif()
endif()

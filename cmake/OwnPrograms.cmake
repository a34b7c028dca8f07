# How our tests, examples and benchmarks are compiled and run. None of it reaches a user of segue::segue.

option(SEGUE_NATIVE "Compile segue's own targets for this machine's processor" OFF)
option(SEGUE_WARNINGS_AS_ERRORS "Make warnings in segue's own targets errors" OFF)

add_library(segue_own_flags INTERFACE)
if(SEGUE_NATIVE)
  target_compile_options(segue_own_flags INTERFACE -march=native)
endif()
if(PROJECT_IS_TOP_LEVEL)
  target_compile_options(segue_own_flags INTERFACE -Wall -Wextra)
  # Under nvcc the host compiler sees generated code, which fails the stricter warnings.
  if(NOT Kokkos_ENABLE_CUDA)
    target_compile_options(segue_own_flags INTERFACE -Wpedantic -Wshadow -Wconversion)
  endif()
  # icpx would report every double literal that becomes a float, even where that is exact.
  if(Kokkos_ENABLE_SYCL)
    target_compile_options(segue_own_flags INTERFACE -Wno-sycl-implicit-float-size-conversion)
  endif()
endif()
if(SEGUE_WARNINGS_AS_ERRORS)
  target_compile_options(segue_own_flags INTERFACE -Werror)
endif()

# A command prefix that silences Kokkos's start-up warnings, some of which go to standard output.
set(SEGUE_QUIETLY "${CMAKE_COMMAND}" -E env OMP_PROC_BIND=false KOKKOS_DISABLE_WARNINGS=1)

# Adds <prefix>_NAME, whose file is called NAME, for each NAME.cpp in the current folder, and lists the names.
function(segue_add_programs prefix names_variable)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  set(names)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${prefix}_${name} "${source}")
    set_target_properties(${prefix}_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(${prefix}_${name} PRIVATE segue::segue segue_own_flags ${ARGN})
    set_property(GLOBAL APPEND PROPERTY segue_programs ${prefix}_${name})
    list(APPEND names ${name})
  endforeach()
  set(${names_variable} ${names} PARENT_SCOPE)
endfunction()

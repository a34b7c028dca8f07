# The target segue_headers_alone checks that each header compiles by itself, without a warning.

segue_add_syntax_check(segue_kokkos_header HEADER Kokkos_Core.hpp
  LIBRARIES segue::matmul segue_own_flags $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)

set(include_dir "${PROJECT_SOURCE_DIR}/include")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${include_dir}" "${include_dir}/*.hpp")
if(NOT SEGUE_ENABLE_MPI)
  list(FILTER headers EXCLUDE REGEX "^segue/mpi")
endif()
# These need Python's own headers, and the tests of the module compile them.
list(FILTER headers EXCLUDE REGEX "^segue/python")
set(stamps)
foreach(header IN LISTS headers)
  string(MAKE_C_IDENTIFIER ${header} name)
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(OUTPUT "${stamp}"
    COMMAND "${CMAKE_COMMAND}" "-Dheader=${include_dir}/${header}" "-Dstamp=${stamp}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/check_alone.cmake"
    DEPENDS check_alone.cmake "${CMAKE_CURRENT_BINARY_DIR}/compiler.cmake"
    DEPFILE "${stamp}.d" COMMENT "Compiling ${header} alone" VERBATIM)
  list(APPEND stamps "${stamp}")
endforeach()
add_custom_target(segue_headers_alone DEPENDS ${stamps})
add_dependencies(segue_headers_alone segue_kokkos_header)

add_test(NAME headers.folders_stack
         COMMAND "${CMAKE_COMMAND}" "-Droot=${PROJECT_SOURCE_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/check_layers.cmake")

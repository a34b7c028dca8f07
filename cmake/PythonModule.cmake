# segue_add_python_module(name sources...) builds an extension module in the current binary folder, and puts the
# package segue beside it. The global property segue_python_package says where that package's files are.

function(segue_add_python_module name)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  # pip and conda put nanobind's CMake files among Python's packages, where CMake does not look.
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 2.10 CONFIG REQUIRED HINTS "${nanobind_folder}")

  # With its own domain, and its own copies of the static libraries, a module never meets another's segue or Kokkos.
  # Without NOMINSIZE the kernels would be compiled for size.
  nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN segue_${name} ${ARGN})
  target_link_libraries(${name} PRIVATE segue::segue)
  target_link_options(${name} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
  set_target_properties(${name} PROPERTIES
    CXX_EXTENSIONS OFF VISIBILITY_INLINES_HIDDEN ON LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")

  get_property(package GLOBAL PROPERTY segue_python_package)
  file(GLOB files RELATIVE "${package}" "${package}/*.py" "${package}/py.typed")
  foreach(file IN LISTS files)
    configure_file("${package}/${file}" "${CMAKE_CURRENT_BINARY_DIR}/segue/${file}" COPYONLY)
  endforeach()
endfunction()

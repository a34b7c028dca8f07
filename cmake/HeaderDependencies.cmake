# Finds the header-only dependencies, both for segue's build and for its installed package.

# Debian 12's own xsimd is version 8, which must be passed over.
function(segue_check_xsimd_version accepted folder)
  file(STRINGS "${folder}/xsimd/config/xsimd_config.hpp" definition REGEX "define XSIMD_VERSION_MAJOR")
  string(REGEX MATCH "[0-9]+" major "${definition}")
  if(NOT major GREATER_EQUAL 13)
    set(${accepted} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets SEGUE_HANA_INCLUDE_DIR and SEGUE_XSIMD_INCLUDE_DIR. The arguments are include folders to try last.
function(segue_find_header_dependencies)
  find_path(SEGUE_HANA_INCLUDE_DIR boost/hana.hpp
            HINTS ${Boost_INCLUDE_DIRS} ${Boost_ROOT} ENV Boost_ROOT PATHS ${ARGN} PATH_SUFFIXES include)
  find_path(SEGUE_XSIMD_INCLUDE_DIR xsimd/xsimd.hpp VALIDATOR segue_check_xsimd_version
            HINTS ${xsimd_INCLUDE_DIRS} ${xsimd_ROOT} ENV xsimd_ROOT PATHS ${ARGN} PATH_SUFFIXES include)
endfunction()

function(segue_import_headers target folder)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE "${folder}")
  endif()
endfunction()

# Sets `result` to Kokkos_<name>. Where that is out of scope it is read in the directory that made Kokkos's target, and
# a Kokkos that is part of the build spells it KOKKOS_<name> there.
function(segue_get_kokkos_setting result name)
  get_target_property(directory Kokkos::kokkos BINARY_DIR)
  set(value "${Kokkos_${name}}")
  foreach(prefix IN ITEMS Kokkos KOKKOS)
    if(NOT value)
      get_directory_property(value DIRECTORY "${directory}" DEFINITION ${prefix}_${name})
    endif()
  endforeach()
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

# segue's device code calls constexpr functions, which nvcc allows only on request. The flag rides on an imported
# target, so that an installed segue follows the user's Kokkos and not the one that it was built beside.
function(segue_add_device_flags)
  # CMake's own id names the host compiler, which Kokkos swaps for nvcc behind its back.
  segue_get_kokkos_setting(compiler CXX_COMPILER_ID)
  segue_get_kokkos_setting(language COMPILE_LANGUAGE)
  if(NOT language)
    set(language CXX)
  endif()
  if(compiler STREQUAL "NVIDIA")
    set_property(TARGET segue::xsimd PROPERTY INTERFACE_COMPILE_OPTIONS
                 $<$<COMPILE_LANGUAGE:${language}>:--expt-relaxed-constexpr>)
  endif()
endfunction()

# Finds Eigen and cuBLAS, both for segue's build and for its installed package. Only segue::matmul needs them, so
# nothing here stops a project that does not link it.

function(segue_check_eigen_version accepted folder)
  set(macros "${folder}/Eigen/src/Core/util/Macros.h")
  if(EXISTS "${macros}")
    # Eigen 3.3 calls itself world 3, major 3. Eigen 5 keeps its version in another file.
    file(STRINGS "${macros}" old REGEX "define EIGEN_MAJOR_VERSION [0-3]$")
    if(old)
      set(${accepted} FALSE PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Sets `result` to the user's target or to an include folder, or to false. The other arguments are folders to try last.
# Eigen's own package is not loaded: its target would clash with an Eigen that the user adds later.
function(segue_find_eigen result)
  if(TARGET Eigen3::Eigen)
    get_target_property(folders Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
    string(REGEX MATCHALL "/[^;>]+" folders "${folders}")
    set(recent TRUE)
    foreach(folder IN LISTS folders)
      segue_check_eigen_version(recent "${folder}")
    endforeach()
    if(recent)
      set(${result} Eigen3::Eigen PARENT_SCOPE)
      return()
    endif()
  endif()
  find_path(SEGUE_EIGEN_INCLUDE_DIR Eigen/Core VALIDATOR segue_check_eigen_version
            HINTS ${EIGEN3_INCLUDE_DIR} ${Eigen3_ROOT} ENV Eigen3_ROOT PATHS ${ARGN}
            PATH_SUFFIXES include/eigen3 eigen3 include)
  set(${result} "${SEGUE_EIGEN_INCLUDE_DIR}" PARENT_SCOPE)
endfunction()

# Adds segue::matmul_dependencies, given what segue_find_eigen found, and sets `problem` if something is missing. The
# target is imported, so that an installed segue follows the user's Eigen and Kokkos.
function(segue_import_matmul_dependencies eigen problem)
  set(folders)
  set(libraries)
  set(missing "")
  if(TARGET "${eigen}")
    # Named here too, the headers of an Eigen that is part of the user's build become system headers.
    set(folders $<TARGET_PROPERTY:${eigen},INTERFACE_INCLUDE_DIRECTORIES>)
    set(libraries ${eigen})
  elseif(eigen)
    set(folders "${eigen}")
  else()
    string(CONCAT missing "segue::matmul needs Eigen 3.4 or later. Install it (apt install libeigen3-dev, conda install "
                          "-c conda-forge eigen, brew install eigen or spack install eigen), and set Eigen3_ROOT.")
  endif()

  segue_get_kokkos_setting(cuda ENABLE_CUDA)
  if(cuda)
    if(NOT TARGET CUDA::cublas)
      find_package(CUDAToolkit QUIET)
    endif()
    if(TARGET CUDA::cublas)
      list(APPEND libraries CUDA::cublas)
    else()
      set(missing "segue::matmul needs cuBLAS, since Kokkos has CUDA. Install it, and set CUDAToolkit_ROOT.")
    endif()
  endif()

  if(NOT TARGET segue::matmul_dependencies)
    add_library(segue::matmul_dependencies INTERFACE IMPORTED)
    set_property(TARGET segue::matmul_dependencies PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
    # The "::" makes CMake take the message for a missing target, which it reports only if something links it.
    set_property(TARGET segue::matmul_dependencies PROPERTY INTERFACE_LINK_LIBRARIES ${libraries} ${missing})
  endif()
  set(${problem} "${missing}" PARENT_SCOPE)
endfunction()

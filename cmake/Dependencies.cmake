# Provides Kokkos::kokkos, segue::hana, segue::xsimd and segue::matmul_dependencies: the user's own if there are any,
# else pinned ones from Debian.
# For each one that had to be got, segue_fetched_<name> is its folder, and the install rules bundle it.

include("${CMAKE_CURRENT_LIST_DIR}/DependencyStore.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HeaderDependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MatmulDependencies.cmake")

# An earlier configuration caches the store's package, which must not then pass for one of the user's.
function(segue_forget_stored_package name)
  cmake_path(IS_PREFIX SEGUE_DEPENDENCY_DIR "${${name}_DIR}" NORMALIZE stored)
  if(stored)
    unset(${name}_DIR CACHE)
  endif()
endfunction()

option(SEGUE_TEST_KOKKOS_THREADS "Build the pinned Kokkos with its Threads back end, and look for no other" OFF)
if(NOT TARGET Kokkos::kokkos AND NOT SEGUE_TEST_KOKKOS_THREADS)
  segue_forget_stored_package(Kokkos)
  if(Kokkos_ROOT OR NOT "$ENV{Kokkos_ROOT}" STREQUAL "")
    find_package(Kokkos CONFIG REQUIRED GLOBAL)
  else()
    find_package(Kokkos CONFIG QUIET GLOBAL)
  endif()
endif()
set(SEGUE_REQUIRE_BACK_END "" CACHE STRING "Stop unless Kokkos has this back end, such as CUDA or SYCL")
if(SEGUE_REQUIRE_BACK_END AND NOT Kokkos_ENABLE_${SEGUE_REQUIRE_BACK_END})
  message(FATAL_ERROR
    "This build needs a Kokkos with ${SEGUE_REQUIRE_BACK_END}. Set Kokkos_ROOT to its prefix, in a fresh build tree.")
endif()
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  set(segue_has_device TRUE)
endif()
if(NOT TARGET Kokkos::kokkos)
  segue_unpack_dependency(kokkos-3.4.01 segue_kokkos_source
    APT source --download-only trilinos/bookworm
    SHA256 0ddb47784ba7b8a6b9a07a4822b33be508feb4ccd54301b2a5d10c9e54524b90
    OTHERWISE "spack install kokkos +openmp cxxstd=20  (or: brew install kokkos)"
    FILE trilinos_13.2.0.orig.tar.gz STRIP 3 KEEP */packages/kokkos)
  set(segue_kokkos_back_end -DKokkos_ENABLE_OPENMP=ON)
  if(SEGUE_TEST_KOKKOS_THREADS)
    set(segue_kokkos_back_end -DKokkos_ENABLE_PTHREAD=ON VARIANT threads)
  endif()
  # With libdl, Kokkos's package would hold absolute system paths.
  segue_build_dependency("${segue_kokkos_source}" segue_fetched_kokkos
    ${segue_kokkos_back_end} -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_LIBDL=OFF)
  unset(Kokkos_DIR CACHE)
  find_package(Kokkos CONFIG REQUIRED GLOBAL PATHS "${segue_fetched_kokkos}" NO_DEFAULT_PATH)
endif()
# Kokkos's own version file accepts only one major version, so find_package cannot ask for this.
if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "segue needs Kokkos 3.4 or later, but found ${Kokkos_VERSION} in ${Kokkos_DIR}.")
endif()

segue_find_header_dependencies()
if(NOT SEGUE_HANA_INCLUDE_DIR)
  # Hana needs no other part of Boost, and taking none keeps ours from shadowing a user's Boost.
  segue_unpack_dependency(hana-1.83 segue_fetched_hana
    APT download libboost1.83-dev/trixie
    SHA256 1f11fc6fb2ffe9378a0f0ebc8f2fd9223fb958b4a40bb9381c67a8857d947ca3
    OTHERWISE "conda install -c conda-forge libboost-headers  (or: brew install boost, spack install boost)"
    FILE libboost1.83-dev_1.83.0-4.2_amd64.deb STRIP 2 KEEP ./usr/include/boost/hana* ./usr/share/doc/*/copyright)
  set(SEGUE_HANA_INCLUDE_DIR "${segue_fetched_hana}/include")
endif()
if(NOT SEGUE_XSIMD_INCLUDE_DIR)
  segue_unpack_dependency(xsimd-13.2.0 segue_fetched_xsimd
    APT download libxsimd-dev/trixie
    SHA256 60878acfc02bfca76e8c31d53a1b9fdff490c319e53f620f4327c9786eaf631f
    OTHERWISE "conda install -c conda-forge xsimd  (or: brew install xsimd, spack install xsimd)"
    FILE libxsimd-dev_13.2.0-1_amd64.deb STRIP 2 KEEP ./usr/include/xsimd ./usr/share/doc/*/copyright)
  set(SEGUE_XSIMD_INCLUDE_DIR "${segue_fetched_xsimd}/include")
endif()
segue_import_headers(segue::hana "${SEGUE_HANA_INCLUDE_DIR}")
segue_import_headers(segue::xsimd "${SEGUE_XSIMD_INCLUDE_DIR}")
segue_add_device_flags()

block(PROPAGATE segue_fetched_eigen)
  set(required FALSE)
  if(SEGUE_BUILD_TESTS OR SEGUE_BUILD_EXAMPLES OR SEGUE_BUILD_BENCHMARKS)
    set(required TRUE)
  endif()
  segue_find_eigen(eigen)
  if(NOT eigen)
    set(name eigen-3.4.0)
    set(entry "${SEGUE_DEPENDENCY_DIR}/${name}")
    # A mirror can be slow to fail, so a project that may not need Eigen waits for that only once.
    if(NOT EXISTS "${entry}" AND (required OR NOT segue_eigen_download_failed))
      execute_process(COMMAND "${CMAKE_COMMAND}" -Dname=${name} "-DSEGUE_DEPENDENCY_DIR=${SEGUE_DEPENDENCY_DIR}"
                              "-DPROJECT_BINARY_DIR=${PROJECT_BINARY_DIR}"
                              -P "${CMAKE_CURRENT_LIST_DIR}/DownloadEigen.cmake"
                      RESULT_VARIABLE status ERROR_FILE "${PROJECT_BINARY_DIR}/eigen-download.log")
      set(segue_eigen_download_failed "${status}" CACHE INTERNAL "")
    endif()
    if(EXISTS "${entry}")
      set(segue_fetched_eigen "${entry}")
      set(eigen "${entry}/include/eigen3")
    else()
      message(STATUS "segue: no Eigen, so segue::matmul cannot be linked; see ${PROJECT_BINARY_DIR}/eigen-download.log")
    endif()
  endif()
  segue_import_matmul_dependencies("${eigen}" problem)
  if(problem AND required)
    message(FATAL_ERROR "segue's tests, examples and benchmarks use segue::matmul. ${problem}")
  endif()
endblock()

if(SEGUE_BUILD_TESTS AND NOT TARGET Catch2::Catch2)
  segue_forget_stored_package(Catch2)
  find_package(Catch2 3.7.1 CONFIG QUIET)
  if(NOT Catch2_FOUND)
    segue_unpack_dependency(catch2-3.7.1 segue_catch2_source
      APT source --download-only catch2/trixie
      SHA256 c991b247a1a0d7bb9c39aa35faf0fe9e19764213f28ffba3109388e62ee0269c
      OTHERWISE "conda install -c conda-forge catch2  (or: brew install catch2, spack install catch2)"
      FILE catch2_3.7.1.orig.tar.gz STRIP 1 KEEP */CMakeLists.txt */CMake */src */extras)
    segue_build_dependency("${segue_catch2_source}" segue_fetched_catch2
      -DCATCH_INSTALL_DOCS=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=28)
    find_package(Catch2 CONFIG REQUIRED PATHS "${segue_fetched_catch2}" NO_DEFAULT_PATH)
  endif()
endif()

# The relocatable CMake package and its archive.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/segue)
# Out of find_package's sight, so that a bundled dependency never displaces one of the user's.
set(bundled_dir ${CMAKE_INSTALL_LIBDIR}/segue)
set(licences_dir ${CMAKE_INSTALL_DOCDIR}/licences)

install(TARGETS segue EXPORT segueTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS segue_matmul EXPORT segueTargets)
install(DIRECTORY include/segue TYPE INCLUDE)
install(EXPORT segueTargets NAMESPACE segue:: DESTINATION ${package_dir})
if(SEGUE_ENABLE_MPI)
  # Exported apart, so that a project without MPI can use the rest of the package.
  install(TARGETS segue_mpi EXPORT segueMpiTargets)
  install(EXPORT segueMpiTargets NAMESPACE segue:: DESTINATION ${package_dir})
endif()

if(SEGUE_ENABLE_PYTHON)
  install(FILES cmake/PythonModule.cmake DESTINATION ${package_dir})
  install(DIRECTORY src/python/segue DESTINATION ${package_dir}/python PATTERN __pycache__ EXCLUDE)
endif()

configure_package_config_file(cmake/segueConfig.cmake.in segueConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS bundled_dir NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(segueConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/segueConfig.cmake" "${PROJECT_BINARY_DIR}/segueConfigVersion.cmake"
              cmake/HeaderDependencies.cmake cmake/MatmulDependencies.cmake
        DESTINATION ${package_dir})

if(segue_fetched_kokkos)
  install(DIRECTORY "${segue_fetched_kokkos}/" DESTINATION ${bundled_dir}/kokkos USE_SOURCE_PERMISSIONS)
  install(FILES "${segue_kokkos_source}/LICENSE" "${segue_kokkos_source}/Copyright.txt"
          DESTINATION ${licences_dir}/kokkos)
endif()
foreach(name hana xsimd eigen)
  if(segue_fetched_${name})
    install(DIRECTORY "${segue_fetched_${name}}/include" DESTINATION ${bundled_dir}/${name})
    file(GLOB licence "${segue_fetched_${name}}/share/doc/*/copyright")
    install(FILES "${licence}" DESTINATION ${licences_dir}/${name})
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()

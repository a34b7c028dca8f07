# The target segue::mpi, and its tests, examples and benchmark. segue_mpi_programs builds those and nothing else.

find_package(MPI REQUIRED COMPONENTS CXX GLOBAL)

file(GLOB sources CONFIGURE_DEPENDS src/mpi/*.cpp)
add_library(segue_mpi STATIC ${sources})
add_library(segue::mpi ALIAS segue_mpi)
set_target_properties(segue_mpi PROPERTIES EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON)
# Like the rest of src/, these sources are compiled without Kokkos.
target_compile_features(segue_mpi PUBLIC cxx_std_20)
target_include_directories(segue_mpi PRIVATE include)
target_link_libraries(segue_mpi PUBLIC MPI::MPI_CXX INTERFACE segue::segue)
target_compile_options(segue_mpi PRIVATE $<TARGET_PROPERTY:segue_own_flags,INTERFACE_COMPILE_OPTIONS>)

add_custom_target(segue_mpi_programs)

function(segue_add_mpi_program target folder name)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder})
  target_link_libraries(${target} PRIVATE segue::mpi segue_own_flags)
  add_dependencies(segue_mpi_programs ${target})
endfunction()

# Open MPI's settings for a run on this machine alone, perhaps as root in a container. Other MPIs ignore them.
set(segue_mpi_environment
  OMP_NUM_THREADS=1 OMP_PROC_BIND=false KOKKOS_DISABLE_WARNINGS=1
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)
set(segue_mpiexec "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})

# Tests may have more ranks than the machine has cores. A hang is a failure.
function(segue_configure_mpi_test name)
  set(crowded OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none)
  set_tests_properties(${name} PROPERTIES
    LABELS mpi TIMEOUT 120 RUN_SERIAL ON ENVIRONMENT "${segue_mpi_environment};${crowded}")
endfunction()

if(SEGUE_BUILD_TESTS)
  file(GLOB sources CONFIGURE_DEPENDS tests/mpi/*.cpp)
  segue_add_mpi_program(segue_mpi_tests tests segue_mpi_tests ${sources})
  target_link_libraries(segue_mpi_tests PRIVATE segue_test_settings Catch2::Catch2)
  # The files share nearly all their kernels, which the other tests run optimised.
  set_target_properties(segue_mpi_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(segue_mpi_tests PRIVATE -O0)
  foreach(ranks 1 2 3 4)
    add_test(NAME mpi.cases.${ranks} COMMAND ${segue_mpiexec} ${ranks} $<TARGET_FILE:segue_mpi_tests> --order lex)
    segue_configure_mpi_test(mpi.cases.${ranks})
  endforeach()
  add_test(NAME mpi.threads COMMAND "${CMAKE_COMMAND}" -E env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
                                    ${segue_mpiexec} 2 $<TARGET_FILE:segue_mpi_tests> --order lex [threads])
  segue_configure_mpi_test(mpi.threads)

  segue_add_mpi_program(segue_mpi_plain_init tests segue_mpi_plain_init tests/mpi/start/plain_init.cpp)
  target_compile_options(segue_mpi_plain_init PRIVATE -O0)
  add_test(NAME mpi.plain_init COMMAND ${segue_mpiexec} 2 $<TARGET_FILE:segue_mpi_plain_init>)
  segue_configure_mpi_test(mpi.plain_init)
endif()

if(SEGUE_BUILD_EXAMPLES)
  segue_add_mpi_program(segue_example_pagerank_mpi examples pagerank_mpi examples/mpi/pagerank_mpi.cpp)
  segue_add_mpi_program(segue_example_train_gcn_mpi examples train_gcn_mpi examples/mpi/train_gcn_mpi.cpp)
  target_link_libraries(segue_example_train_gcn_mpi PRIVATE segue::matmul)
endif()
if(SEGUE_BUILD_EXAMPLES AND SEGUE_BUILD_TESTS)
  add_dependencies(segue_mpi_programs segue_example_pagerank segue_example_train_gcn)
  foreach(ranks 1 4)
    add_test(NAME mpi.pagerank.${ranks}
      COMMAND "${CMAKE_COMMAND}" "-Dlaunch=${segue_mpiexec};${ranks};$<TARGET_FILE:segue_example_pagerank_mpi>"
              -Dserial=$<TARGET_FILE:segue_example_pagerank> "-Dgraph=${PROJECT_SOURCE_DIR}/tests/data/communities.tsv"
              "-Dscratch=${PROJECT_BINARY_DIR}/tests/mpi" -P "${PROJECT_SOURCE_DIR}/tests/mpi/check_pagerank.cmake")
    segue_configure_mpi_test(mpi.pagerank.${ranks})
    add_test(NAME mpi.train_gcn.${ranks}
      COMMAND "${CMAKE_COMMAND}" "-Dlaunch=${segue_mpiexec};${ranks};$<TARGET_FILE:segue_example_train_gcn_mpi>"
              -Dserial=$<TARGET_FILE:segue_example_train_gcn> -P "${PROJECT_SOURCE_DIR}/tests/mpi/check_gcn.cmake")
    segue_configure_mpi_test(mpi.train_gcn.${ranks})
  endforeach()

  segue_add_observed(pagerank_mpi examples/mpi segue::mpi)
  add_dependencies(segue_mpi_programs segue_steps_pagerank_mpi)
  add_test(NAME mpi.steps
    COMMAND "${CMAKE_COMMAND}" -E env STEADY_REGIONS=step ${segue_mpiexec} 3 $<TARGET_FILE:segue_steps_pagerank_mpi>
            "${PROJECT_SOURCE_DIR}/tests/data/communities.tsv")
  segue_configure_mpi_test(mpi.steps)

  # A sanitizer's library must be loaded before any other.
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    add_library(segue_mpi_without_threads MODULE tests/mpi/start/without_threads.cpp)
    target_link_libraries(segue_mpi_without_threads PRIVATE MPI::MPI_CXX)
    add_dependencies(segue_mpi_programs segue_mpi_without_threads)
    add_test(NAME mpi.without_threads
      COMMAND ${segue_mpiexec} 1 "${CMAKE_COMMAND}" -E env LD_PRELOAD=$<TARGET_FILE:segue_mpi_without_threads>
              $<TARGET_FILE:segue_example_pagerank_mpi> "${PROJECT_SOURCE_DIR}/tests/data/communities.tsv")
    segue_configure_mpi_test(mpi.without_threads)
    set_tests_properties(mpi.without_threads PROPERTIES PASS_REGULAR_EXPRESSION "does not provide MPI_THREAD_FUNNELED")
  endif()
endif()

if(SEGUE_BUILD_BENCHMARKS)
  segue_add_mpi_program(segue_graph_conv_mpi benchmarks graph_conv_mpi benchmarks/mpi/graph_conv_mpi.cpp)
  set(command ${segue_mpiexec} 2 $<TARGET_FILE:segue_graph_conv_mpi>)
  add_custom_target(benchmark_mpi COMMAND "${CMAKE_COMMAND}" -E env ${segue_mpi_environment} ${command}
                    USES_TERMINAL VERBATIM)
  if(SEGUE_BUILD_TESTS)
    add_test(NAME mpi.benchmark COMMAND ${command} --small)
    segue_configure_mpi_test(mpi.benchmark)
  endif()
endif()

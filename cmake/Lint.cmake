# Rearranges the compile commands for clang-tidy, which spends most of its time on the headers that every file shares.
# It gets the library and the tests as a few merged files, and the small programs and modules as four.

set_target_properties(segue_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24 DISABLE_PRECOMPILE_HEADERS ON)
set_target_properties(segue PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

function(segue_merge_programs library)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "TARGETS;SOURCES")
  set_target_properties(${_TARGETS} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set(sources ${_SOURCES})
  foreach(target IN LISTS _TARGETS)
    get_target_property(source ${target} SOURCES)
    get_target_property(folder ${target} SOURCE_DIR)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    list(APPEND sources "${source}")
  endforeach()
  set(merged "${PROJECT_BINARY_DIR}/${library}.cpp")
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/MergePrograms.cmake")

  add_library(${library} OBJECT "${merged}")
  list(TRANSFORM sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
  target_include_directories(${library} PRIVATE ${folders})
  target_link_libraries(${library} PRIVATE segue::matmul segue_own_flags segue_test_settings)
  # In a namespace, main loses its implicit return.
  target_compile_options(${library} PRIVATE -Wno-error=return-type)
endfunction()

get_property(programs GLOBAL PROPERTY segue_programs)
segue_merge_programs(segue_merged_programs TARGETS ${programs}
  SOURCES "${PROJECT_SOURCE_DIR}/tests/consumer/layer.cpp" "${PROJECT_SOURCE_DIR}/tests/consumer/product.cpp"
          "${PROJECT_SOURCE_DIR}/tests/ptx/row_kernels.cpp")
target_include_directories(segue_merged_programs PRIVATE "${PROJECT_SOURCE_DIR}/benchmarks")

segue_merge_programs(segue_merged_mpi_programs TARGETS segue_example_pagerank_mpi segue_example_train_gcn_mpi
  segue_graph_conv_mpi)
target_link_libraries(segue_merged_mpi_programs PRIVATE segue::mpi)

set_target_properties(layers other_formulas benchmark_operators nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_sources(formulas PRIVATE tests/python/other_formulas.cpp benchmarks/python/operators.cpp examples/python/layers.cpp)
set_target_properties(formulas PROPERTIES UNITY_BUILD ON)

get_property(workloads GLOBAL PROPERTY segue_workloads)
segue_merge_programs(segue_merged_workloads TARGETS ${workloads})
target_link_libraries(segue_merged_workloads PRIVATE benchmark_protocol)
target_include_directories(segue_merged_workloads PRIVATE "${PROJECT_SOURCE_DIR}/examples")
target_compile_definitions(segue_merged_workloads PRIVATE BENCHMARK_COMPILER="clang-tidy")
set_target_properties(benchmark_compile_time PROPERTIES UNITY_BUILD ON)

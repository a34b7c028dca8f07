# Rearranges the compile commands for clang-tidy, which spends most of its time on the headers that every file shares.
# It gets the library and the tests as a few merged files, and the small programs as three.

set_target_properties(segue_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24 DISABLE_PRECOMPILE_HEADERS ON)
set_target_properties(segue PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Each program goes into a namespace of its own, after its headers, whose guards then keep them out of it.
function(segue_merge_programs merged)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "TARGETS;SOURCES")
  set_target_properties(${_TARGETS} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  foreach(target IN LISTS _TARGETS)
    get_target_property(source ${target} SOURCES)
    get_target_property(folder ${target} SOURCE_DIR)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    list(APPEND _SOURCES "${source}")
  endforeach()

  set(includes)
  set(bodies)
  set(folders)
  foreach(source IN LISTS _SOURCES)
    file(STRINGS "${source}" lines REGEX "^#include")
    list(APPEND includes ${lines})
    cmake_path(GET source STEM name)
    string(APPEND bodies "namespace ${name}_program {\n#include \"${source}\"\n}\n")
    cmake_path(GET source PARENT_PATH folder)
    list(APPEND folders "${folder}")
  endforeach()
  list(REMOVE_DUPLICATES includes)
  list(JOIN includes "\n" includes)
  file(WRITE "${PROJECT_BINARY_DIR}/${merged}.cpp" "${includes}\n${bodies}")

  add_library(${merged} OBJECT "${PROJECT_BINARY_DIR}/${merged}.cpp")
  target_include_directories(${merged} PRIVATE ${folders})
  target_link_libraries(${merged} PRIVATE segue::segue segue_own_flags segue_test_settings)
  # In a namespace, main loses its implicit return.
  target_compile_options(${merged} PRIVATE -Wno-error=return-type)
endfunction()

get_property(programs GLOBAL PROPERTY segue_programs)
segue_merge_programs(segue_merged_programs TARGETS ${programs} SOURCES "${PROJECT_SOURCE_DIR}/tests/consumer/layer.cpp")

segue_merge_programs(segue_merged_mpi_programs TARGETS segue_example_pagerank_mpi segue_graph_conv_mpi)
target_link_libraries(segue_merged_mpi_programs PRIVATE segue::mpi)

get_property(workloads GLOBAL PROPERTY segue_workloads)
segue_merge_programs(segue_merged_workloads TARGETS ${workloads})
target_link_libraries(segue_merged_workloads PRIVATE benchmark_protocol)
target_compile_definitions(segue_merged_workloads PRIVATE BENCHMARK_COMPILER="clang-tidy")
set_target_properties(benchmark_compile_time PROPERTIES UNITY_BUILD ON)

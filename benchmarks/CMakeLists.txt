add_library(benchmark_protocol STATIC worker/protocol.cpp)
target_include_directories(benchmark_protocol PUBLIC .)
target_link_libraries(benchmark_protocol PUBLIC segue_own_flags)

# One program a file, so that tuning a kernel rebuilds only the workloads being run.
set(programs)
function(segue_add_benchmarks folder)
  foreach(name IN LISTS ARGN)
    add_executable(benchmark_${name} ${folder}/${name}.cpp)
    target_link_libraries(benchmark_${name} PRIVATE benchmark_protocol segue::segue)
    target_compile_definitions(benchmark_${name} PRIVATE
      BENCHMARK_COMPILER="${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")
    list(APPEND programs benchmark_${name})
    set_property(GLOBAL APPEND PROPERTY segue_workloads benchmark_${name})
  endforeach()
  set(programs ${programs} PARENT_SCOPE)
endfunction()
segue_add_benchmarks(workloads sorted unsorted bins gathers layers gradients wide_types)

# The driver times these files' compile commands; nothing links them.
file(GLOB compile_time_sources CONFIGURE_DEPENDS compile/*.cpp)
add_library(benchmark_compile_time OBJECT EXCLUDE_FROM_ALL ${compile_time_sources})
target_link_libraries(benchmark_compile_time PRIVATE benchmark_protocol segue::segue)
set_target_properties(benchmark_compile_time PROPERTIES EXPORT_COMPILE_COMMANDS ON)

if(Kokkos_ENABLE_CUDA)
  # Kokkos is linked for its nvcc flags and the CUDA runtime.
  add_executable(benchmark_cub baselines/cub.cpp)
  target_link_libraries(benchmark_cub PRIVATE benchmark_protocol Kokkos::kokkos)
  set(smoke_suites main gradient sweep)
else()
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  add_executable(benchmark_loops baselines/loops.cpp)
  target_link_libraries(benchmark_loops PRIVATE benchmark_protocol segue::xsimd OpenMP::OpenMP_CXX)
  add_executable(benchmark_kokkos_loops baselines/kokkos_loops.cpp)
  target_link_libraries(benchmark_kokkos_loops PRIVATE benchmark_protocol Kokkos::kokkos)
  list(APPEND programs benchmark_loops benchmark_kokkos_loops)
  segue_add_benchmarks(workloads residual_12 residual_24)
  segue_add_benchmarks(programs pair_force pair_force_vjp pair_force_textbook force_loss cell_deposit cell_gather)
  set(smoke_suites main gradient sweep scaling loops programs)
endif()

function(segue_require_numpy is_valid python)
  execute_process(COMMAND "${python}" -c "import numpy" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${is_valid} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(SEGUE_PYTHON_WITH_NUMPY python3 VALIDATOR segue_require_numpy)

set(smoke_commands)
foreach(suite IN LISTS smoke_suites)
  list(APPEND smoke_commands
    COMMAND "${SEGUE_PYTHON_WITH_NUMPY}" "${CMAKE_CURRENT_SOURCE_DIR}/run.py" --suite ${suite} --small --no-peers --check
            --built "${PROJECT_BINARY_DIR}" --out "${CMAKE_CURRENT_BINARY_DIR}/smoke")
endforeach()
add_custom_target(benchmark_smoke ${smoke_commands} USES_TERMINAL VERBATIM)
add_dependencies(benchmark_smoke ${programs})

segue_add_syntax_check(segue_mpi_compile_errors_header HEADER segue/mpi.hpp LIBRARIES segue::mpi)
add_dependencies(segue_mpi_programs segue_mpi_compile_errors_header)
set_target_properties(segue_mpi_compile_errors_header PROPERTIES EXCLUDE_FROM_ALL OFF)

add_test(NAME mpi.compile_errors
         COMMAND "${CMAKE_COMMAND}" "-Dsource=${CMAKE_CURRENT_SOURCE_DIR}/gradients.cpp"
                 -P "${PROJECT_SOURCE_DIR}/tests/compile_errors/check_cases.cmake")
set_tests_properties(mpi.compile_errors PROPERTIES LABELS mpi)

segue_add_syntax_check(segue_compile_errors_header HEADER segue/segue.hpp LIBRARIES segue::matmul)
set_target_properties(segue_compile_errors_header PROPERTIES EXCLUDE_FROM_ALL OFF)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_test(NAME compile_errors.${name}
           COMMAND "${CMAKE_COMMAND}" "-Dsource=${source}" -P "${CMAKE_CURRENT_SOURCE_DIR}/check_cases.cmake")
  set_tests_properties(compile_errors.${name} PROPERTIES LABELS compile_errors)
endforeach()

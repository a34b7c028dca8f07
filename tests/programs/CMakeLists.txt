segue_add_programs(segue_program names segue::matmul segue_test_settings)

# A device promises the same bits on every run. Where OpenMP stands in for one, another thread count is another device.
if(SEGUE_TEST_DEVICE_SCHEDULES)
  set(thread_counts 4 4 4)
elseif(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  # Other builds compare more counts. These two take every path, and each run is slow here.
  set(thread_counts 1 64)
else()
  set(thread_counts 1 2 3 8 64)
endif()

foreach(name IN LISTS names)
  if(name STREQUAL "same_bits")
    set(check check_same_output.cmake)
  else()
    set(check check_clean_exit.cmake)
  endif()
  add_test(NAME program.${name}
           COMMAND ${SEGUE_QUIETLY} "${CMAKE_COMMAND}" -Dprogram=$<TARGET_FILE:segue_program_${name}>
                   "-Dthread_counts=${thread_counts}" -P "${CMAKE_CURRENT_SOURCE_DIR}/${check}")
  set_tests_properties(program.${name} PROPERTIES LABELS programs)
endforeach()
# The longest test starts first.
set_tests_properties(program.same_bits PROPERTIES COST 100)

# Programs whose files are compiled with flags of their own.

add_library(segue_fast_math OBJECT fast_math.cpp)
target_link_libraries(segue_fast_math PRIVATE segue::segue segue_own_flags)
target_compile_options(segue_fast_math PRIVATE -O3 -ffast-math)

add_executable(segue_flag_tests fast_math_checks.cpp ../support/main.cpp)
target_include_directories(segue_flag_tests PRIVATE ..)
target_link_libraries(segue_flag_tests PRIVATE segue_fast_math segue::segue segue_own_flags Catch2::Catch2)
# The expected edges of bins are products that are rounded before they are added.
target_compile_options(segue_flag_tests PRIVATE -ffp-contract=off)
# As in a user's program, this makes the processor flush subnormal numbers to zero.
target_link_options(segue_flag_tests PRIVATE -ffast-math)
add_test(NAME flags.results COMMAND ${SEGUE_QUIETLY} $<TARGET_FILE:segue_flag_tests>)
set_tests_properties(flags.results PROPERTIES LABELS flags)

# -march=native would hide the differences between these.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND (SEGUE_LINT OR NOT SEGUE_NATIVE))
  set(for_any -march=x86-64)
  set(for_avx -mavx)
  set(for_avx2 -mavx2)
  foreach(part IN ITEMS for_any for_avx for_avx2)
    add_library(segue_${part} OBJECT mixed_part.cpp)
    target_link_libraries(segue_${part} PRIVATE segue::segue)
    target_compile_options(segue_${part} PRIVATE -O0 ${${part}})
    target_compile_definitions(segue_${part} PRIVATE PART=${part})
    target_link_libraries(segue_flag_tests PRIVATE segue_${part})
  endforeach()
  set_target_properties(segue_for_avx segue_for_avx2 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_sources(segue_flag_tests PRIVATE mixed_checks.cpp)
  add_test(NAME flags.shared_code
           COMMAND "${CMAKE_COMMAND}" -Dobjdump=${CMAKE_OBJDUMP} -Dnewest=$<TARGET_OBJECTS:segue_for_avx2>
                   "-Dothers=$<TARGET_OBJECTS:segue_for_any>;$<TARGET_OBJECTS:segue_for_avx>"
                   -P "${CMAKE_CURRENT_SOURCE_DIR}/check_shared_code.cmake")
  set_tests_properties(flags.shared_code PROPERTIES LABELS flags)
endif()

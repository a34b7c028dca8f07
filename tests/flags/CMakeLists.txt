# Programs whose files are compiled with flags of their own.

add_library(segue_flag_checks OBJECT fast_math_checks.cpp ../support/main.cpp)
target_include_directories(segue_flag_checks PUBLIC ..)
target_link_libraries(segue_flag_checks PUBLIC segue::matmul segue_own_flags Catch2::Catch2)
# The expected edges of bins are products that are rounded before they are added.
target_compile_options(segue_flag_checks PRIVATE -ffp-contract=off)

get_target_property(warnings segue_own_flags INTERFACE_COMPILE_OPTIONS)
list(FILTER warnings INCLUDE REGEX "^-W")

function(segue_add_flagged name source)
  add_library(${name} OBJECT ${source})
  target_link_libraries(${name} PRIVATE segue::matmul)
  target_compile_options(${name} PRIVATE ${warnings} ${ARGN})
endfunction()

function(segue_add_fast_math_test processor)
  segue_add_flagged(segue_fast_math_${processor} fast_math.cpp -O3 -ffast-math -march=${processor})
  add_executable(segue_flags_${processor} ${ARGN})
  target_link_libraries(segue_flags_${processor} PRIVATE segue_flag_checks segue_fast_math_${processor})
  # As in a user's program, this makes the processor flush subnormal numbers to zero.
  target_link_options(segue_flags_${processor} PRIVATE -ffast-math)
  add_test(NAME flags.${processor} COMMAND ${SEGUE_QUIETLY} $<TARGET_FILE:segue_flags_${processor}>)
  set_tests_properties(flags.${processor} PROPERTIES LABELS flags)
endfunction()

segue_add_fast_math_test(native)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  return()
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # These make clang do what icpx does by default. They define none of the macros of -ffast-math.
  set(like_icpx -ffast-math -fno-finite-math-only -DSEGUE_UNDO_FLUSHING=1)
  segue_add_flagged(segue_like_icpx special_values.cpp -O2 -march=native ${like_icpx})
  add_executable(segue_flags_like_icpx)
  target_link_libraries(segue_flags_like_icpx PRIVATE segue::segue segue_like_icpx)
  target_link_options(segue_flags_like_icpx PRIVATE -ffast-math)
  add_test(NAME flags.like_icpx COMMAND ${SEGUE_QUIETLY} $<TARGET_FILE:segue_flags_like_icpx>)

  # The compiler may reorder what segue takes from xsimd, so that is held to its bounds instead.
  segue_add_flagged(segue_reordered fast_math.cpp -O2 -march=native ${like_icpx})
  set_target_properties(segue_reordered PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_executable(segue_flags_reordered)
  target_link_libraries(segue_flags_reordered PRIVATE segue_flag_checks segue_reordered)
  add_test(NAME flags.reordered COMMAND ${SEGUE_QUIETLY} $<TARGET_FILE:segue_flags_reordered>)

  segue_add_flagged(segue_instructions fast_math.cpp -O0 -g0 -S -emit-llvm -Qunused-arguments ${like_icpx})
  set_target_properties(segue_instructions PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME flags.precise_headers
           COMMAND "${CMAKE_COMMAND}" -Dinstructions=$<TARGET_OBJECTS:segue_instructions>
                   -P "${CMAKE_CURRENT_SOURCE_DIR}/check_precise_headers.cmake")
  set_tests_properties(flags.like_icpx flags.reordered flags.precise_headers PROPERTIES LABELS flags)
endif()

segue_add_fast_math_test(x86-64 mixed_checks.cpp)
segue_add_flagged(segue_for_any mixed_part.cpp -O0 -march=x86-64 -DPART=for_any)
segue_add_flagged(segue_for_avx mixed_part.cpp -O0 -march=x86-64 -mavx -DPART=for_avx)
segue_add_flagged(segue_for_avx2 mixed_part.cpp -O0 -march=x86-64 -mavx2 -DPART=for_avx2)
target_link_libraries(segue_flags_x86-64 PRIVATE segue_for_any segue_for_avx segue_for_avx2)
set_target_properties(segue_fast_math_native segue_for_avx segue_for_avx2 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME flags.shared_code
         COMMAND "${CMAKE_COMMAND}" -Dobjdump=${CMAKE_OBJDUMP} -Dnewest=$<TARGET_OBJECTS:segue_for_avx2>
                 "-Dothers=$<TARGET_OBJECTS:segue_for_any>;$<TARGET_OBJECTS:segue_for_avx>"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/check_shared_code.cmake")
set_tests_properties(flags.shared_code PROPERTIES LABELS flags)

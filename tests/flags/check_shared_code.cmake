# The linker keeps either of two inline functions with one name. So none of segue's that the object `newest` shares with
# one of the `others` may use AVX, whose instructions are those that begin with a v.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND "${objdump}" --disassemble --no-show-raw-insn "${newest}" OUTPUT_VARIABLE code
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${objdump}" --syms ${others} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCHALL "<_ZZ?NK?5segue[^>\n]*>:\n|\tv[a-z]|>:\n" marks "${code}")
set(with_avx)
foreach(mark IN LISTS marks)
  if(NOT mark MATCHES "^\t")
    string(REGEX REPLACE "[<>:\n]" "" function "${mark}")
  elseif(function)
    list(APPEND with_avx ${function})
    set(function "")
  endif()
endforeach()
if(NOT with_avx)
  message(FATAL_ERROR "No function of ${newest} seems to use AVX, so this check has misread it.")
endif()

foreach(function IN LISTS with_avx)
  string(FIND "${symbols}" " ${function}\n" position)
  if(position GREATER_EQUAL 0)
    message(SEND_ERROR "Files for different processors share ${function}")
  endif()
endforeach()

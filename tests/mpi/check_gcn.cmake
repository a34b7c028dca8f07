# train_gcn_mpi, started by the list `launch`, must begin with the loss of `serial`, learn, and name a missing file.
cmake_minimum_required(VERSION 3.25)

function(first_loss_in_millionths variable)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE log COMMAND_ERROR_IS_FATAL ANY)
  if(NOT log MATCHES "epoch   1  loss ([1-9])\\.([0-9]+) .*test accuracy")
    message(FATAL_ERROR "${ARGN} printed\n${log}")
  endif()
  set(${variable} ${CMAKE_MATCH_1}${CMAKE_MATCH_2} PARENT_SCOPE)
endfunction()

first_loss_in_millionths(expected "${serial}")
first_loss_in_millionths(found ${launch})
math(EXPR difference "${found} - ${expected}")
if(difference GREATER 10 OR difference LESS -10)
  message(FATAL_ERROR "The first loss is ${found} millionths, but on one process it is ${expected}.")
endif()

execute_process(COMMAND ${launch} no-such-folder RESULT_VARIABLE status ERROR_VARIABLE errors)
if(status EQUAL 0 OR NOT errors MATCHES "no-such-folder/labels.npy")
  message(FATAL_ERROR "For a missing folder the status is ${status}, with\n${errors}")
endif()

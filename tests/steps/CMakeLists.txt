# The examples that repeat a step, run with an observer of what Kokkos does in each.

if(NOT SEGUE_BUILD_EXAMPLES AND NOT SEGUE_TEST_DEVICE_SCHEDULES)
  return()
endif()

add_library(segue_step_observer OBJECT observer.cpp)
target_link_libraries(segue_step_observer PUBLIC segue::segue segue_own_flags segue_test_settings)

# Adds segue_steps_NAME. Only the device schedules need the example to be compiled again.
function(segue_add_observed name folder)
  if(SEGUE_TEST_DEVICE_SCHEDULES)
    add_executable(segue_steps_${name} "${PROJECT_SOURCE_DIR}/${folder}/${name}.cpp")
    target_compile_options(segue_steps_${name} PRIVATE -O0)
  else()
    add_executable(segue_steps_${name} $<TARGET_OBJECTS:segue_example_${name}>)
    add_dependencies(segue_steps_${name} segue_example_${name})
  endif()
  target_link_libraries(segue_steps_${name} PRIVATE segue_step_observer ${ARGN})
endfunction()

# Runs segue_steps_NAME with the further arguments. observer.cpp explains the `promises`.
function(segue_add_step_test test name promises)
  add_test(NAME steps.${test} COMMAND ${SEGUE_QUIETLY} ${promises} $<TARGET_FILE:segue_steps_${name}> ${ARGN})
  set_tests_properties(steps.${test} PROPERTIES LABELS steps)
endfunction()

foreach(name fit_potential molecular_dynamics pagerank train_embeddings)
  segue_add_observed(${name} examples)
endforeach()
segue_add_observed(train_gcn examples segue::matmul)

# Tests an example. Through the device schedules, its steps must also keep to the `budgets`.
function(segue_add_example_step_test name promises budgets)
  if(SEGUE_TEST_DEVICE_SCHEDULES)
    list(APPEND promises "BUDGETS=${budgets}")
  endif()
  segue_add_step_test(${name} ${name} "${promises}" ${ARGN})
endfunction()

set(graph "${PROJECT_SOURCE_DIR}/tests/data/communities.tsv")
segue_add_example_step_test(fit_potential STEADY_REGIONS=step step=34/3/70000)
# A device keeps the temporaries of the search for pairs, and stores each pair's force.
segue_add_example_step_test(molecular_dynamics "STEADY_REGIONS=check neighbours;DEFERRED_REGIONS=start step,end step"
  "start step=1/0/90000,check neighbours=1/2/90000,end step=4/0/90000")
segue_add_example_step_test(pagerank STEADY_REGIONS=step step=5/3/21000 "${graph}")
segue_add_example_step_test(train_embeddings STEADY_REGIONS=step step=46/14/1050000 "${graph}")
segue_add_example_step_test(train_gcn DEFERRED_REGIONS=step step=30/0/130000)
# Its second body allocates anew.
if(SEGUE_TEST_DEVICE_SCHEDULES)
  segue_add_observed(elasticity examples)
  segue_add_step_test(elasticity elasticity BUDGETS=step=7/6/6000 2)
endif()

# The observer itself must fail each broken promise, and a region that never runs.
add_executable(segue_steps_offender offender.cpp)
target_link_libraries(segue_steps_offender PRIVATE segue_step_observer)
segue_add_step_test(observer.accepts offender "STEADY_REGIONS=fence,copy;DEFERRED_REGIONS=nothing;BUDGETS=launch=1/9/1000")
segue_add_step_test(observer.refuses.launches offender BUDGETS=launch=0/9/1000)
segue_add_step_test(observer.refuses.fences offender BUDGETS=fence=9/0/1000)
segue_add_step_test(observer.refuses.bytes offender BUDGETS=launch=1/9/999)
foreach(region allocation fence copy absent)
  segue_add_step_test(observer.refuses.${region} offender DEFERRED_REGIONS=${region})
endforeach()
foreach(fault allocation fence copy absent launches fences bytes)
  set_tests_properties(steps.observer.refuses.${fault} PROPERTIES WILL_FAIL ON)
endforeach()

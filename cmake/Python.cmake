# The function segue_add_python_module, and its tests, example and benchmark. segue_python_modules builds those three
# and nothing else.

include(cmake/PythonModule.cmake)
set_property(GLOBAL PROPERTY segue_python_package "${PROJECT_SOURCE_DIR}/src/python/segue")

add_custom_target(segue_python_modules)

function(segue_add_own_python_module name)
  segue_add_python_module(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE segue_own_flags)
  add_dependencies(segue_python_modules ${name})
endfunction()

if(SEGUE_BUILD_EXAMPLES)
  add_subdirectory(examples/python)
  target_link_libraries(layers PRIVATE segue_own_flags)
  add_dependencies(segue_python_modules layers)
endif()
if(SEGUE_BUILD_TESTS)
  add_subdirectory(tests/python)
endif()
if(SEGUE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks/python)
endif()

# The Python that is found must have pytest, PyTorch and JAX.

segue_add_own_python_module(formulas formulas.cpp)
segue_add_own_python_module(other_formulas other_formulas.cpp)
find_package(Python REQUIRED COMPONENTS Interpreter)

foreach(name IN ITEMS arrays process torch jax)
  add_test(NAME python.${name} COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider
                                       "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties(python.${name} PROPERTIES LABELS python ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}")
endforeach()

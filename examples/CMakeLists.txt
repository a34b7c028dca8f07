set(edge_list_examples graph_attention pagerank train_embeddings)

segue_add_programs(segue_example names)
if(TARGET segue_example_train_gcn)
  target_link_libraries(segue_example_train_gcn PRIVATE segue::matmul)
endif()

add_custom_target(segue_demo COMMAND ${SEGUE_QUIETLY} $<TARGET_FILE:segue_example_quickstart> USES_TERMINAL VERBATIM)

if(SEGUE_BUILD_TESTS)
  foreach(name IN LISTS names)
    set(arguments)
    if(name IN_LIST edge_list_examples)
      set(arguments "${PROJECT_SOURCE_DIR}/tests/data/communities.tsv")
    endif()
    add_test(NAME example.${name} COMMAND ${SEGUE_QUIETLY} $<TARGET_FILE:segue_example_${name}> ${arguments})
    set_tests_properties(example.${name} PROPERTIES LABELS examples)
  endforeach()
endif()

// The rules that reductions by index share. They last until ops/end_rules.hpp.

#pragma GCC system_header

#define SEGUE_DATA_RULES(operation, Concept, Data)                                   \
  SEGUE_OPERAND_RULE(operation, "data", Data)                                        \
  SEGUE_RULE(operation, "data must have rank 1 or more", detail::rank_of<Data> >= 1) \
  SEGUE_RULE(operation, "data must have " SEGUE_ELEMENTS_##Concept, detail::Concept<detail::element_t<Data>>)

#define SEGUE_IDS_RULES(operation, entries, Entries, Ids)                         \
  SEGUE_IDS_OR_PLAN_RULE(operation, "ids", Ids)                                   \
  SEGUE_RULE(operation, "ids must have rank 1", detail::rank_of<Ids> == 1)        \
  SEGUE_RULE(operation, "ids must have the length of the first axis of " entries, \
             detail::may_be_prefix<detail::shape_t<Ids>, detail::shape_t<Entries>>())

#define SEGUE_SORTED_IDS_RULES(operation, entries, Entries, Ids, Rest)                \
  SEGUE_IDS_RULES(operation, entries, Entries, Ids)                                   \
  SEGUE_RULE(operation, "a plan knows its number of segments, so n must be left out", \
             !detail::AnyPlan<Ids> || !detail::has_size<Rest...>)

#define SEGUE_REDUCTION_OPTION_RULES(operation, Reducer, Rest)                                                     \
  SEGUE_RULE(operation,                                                                                            \
             "n must be an integer or fixed<N>, and after it may come, once each, on_bad_index::error, ::drop or " \
             "::unchecked, empty_value(v) and any_order",                                                          \
             detail::is_size_then_options<detail::reduction_options, Rest...>)                                     \
  SEGUE_RULE(operation, "the value of empty_value(v) must suit the result's element type",                         \
             detail::option_values_suit<typename Reducer::Result, Rest...>)

#define SEGUE_WEIGHTS_RULES(operation, Weights, X)                                      \
  SEGUE_UNLESS_REFUSED(Weights)                                                         \
  SEGUE_ELEMENT_RULE(operation, "weights", NumberOrBoolean, detail::element_t<Weights>) \
  SEGUE_RULE(operation, "weights must have rank 1", detail::rank_of<Weights> == 1)      \
  SEGUE_RULE(operation, "weights must have x's length, or length 0", detail::may_weigh<Weights, X>)

#define SEGUE_COUNT_OPTION_RULES(operation, size, T, Rest)                                                        \
  SEGUE_RULE(operation,                                                                                           \
             size                                                                                                 \
             " must be an integer or fixed<N>, and after it may come, once each, on_bad_index::error, ::drop or " \
             "::unchecked, empty_value(v) and any_order",                                                         \
             detail::is_size_then_options<detail::reduction_options, Rest...>)                                    \
  SEGUE_RULE(operation, "the value of empty_value(v) must suit the result's element type",                        \
             detail::option_values_suit<detail::reducers::sum_t<T>, Rest...>)

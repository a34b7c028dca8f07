// The requirements that operations by index share. They last until ops/end_require.hpp.

#pragma GCC system_header
#include <segue/ops/require.hpp>

#define SEGUE_REQUIRE_DATA(operation, Concept, Data)                                    \
  SEGUE_REQUIRE_OPERAND(operation, "data", Data)                                        \
  SEGUE_REQUIRE(operation, "data must have rank 1 or more", detail::rank_of<Data> >= 1) \
  SEGUE_REQUIRE(operation, "data must have " SEGUE_ELEMENTS_##Concept, detail::Concept<detail::element_t<Data>>)

#define SEGUE_REQUIRE_IDS(operation, entries, Entries, Ids)                          \
  SEGUE_REQUIRE_IDS_OR_PLAN(operation, "ids", Ids)                                   \
  SEGUE_REQUIRE(operation, "ids must have rank 1", detail::rank_of<Ids> == 1)        \
  SEGUE_REQUIRE(operation, "ids must have the length of the first axis of " entries, \
                detail::may_be_prefix<detail::shape_t<Ids>, detail::shape_t<Entries>>())

#define SEGUE_REQUIRE_SORTED_IDS(operation, entries, Entries, Ids, Rest)                 \
  SEGUE_REQUIRE_IDS(operation, entries, Entries, Ids)                                    \
  SEGUE_REQUIRE(operation, "a plan knows its number of segments, so n must be left out", \
                !detail::AnyPlan<Ids> || !detail::has_size<Rest...>)

#define SEGUE_REQUIRE_REDUCTION_OPTION(operation, Reducer, Rest)                                                      \
  SEGUE_REQUIRE(operation,                                                                                            \
                "n must be an integer or fixed<N>, and after it may come, once each, on_bad_index::error, ::drop or " \
                "::unchecked, empty_value(v) and any_order",                                                          \
                detail::is_size_then_options<detail::reduction_options, Rest...>)                                     \
  SEGUE_REQUIRE(operation, "the value of empty_value(v) must suit the result's element type",                         \
                detail::option_values_suit<typename Reducer::Result, Rest...>)

#define SEGUE_REQUIRE_WEIGHTS(operation, Weights, X)                                       \
  SEGUE_UNLESS_REFUSED(Weights)                                                            \
  SEGUE_REQUIRE_ELEMENT(operation, "weights", NumberOrBoolean, detail::element_t<Weights>) \
  SEGUE_REQUIRE(operation, "weights must have rank 1", detail::rank_of<Weights> == 1)      \
  SEGUE_REQUIRE(operation, "weights must have x's length, or length 0", detail::may_weigh<Weights, X>)

#define SEGUE_REQUIRE_COUNT_OPTION(operation, size, T, Rest)                                                         \
  SEGUE_REQUIRE(operation,                                                                                           \
                size                                                                                                 \
                " must be an integer or fixed<N>, and after it may come, once each, on_bad_index::error, ::drop or " \
                "::unchecked, empty_value(v) and any_order",                                                         \
                detail::is_size_then_options<detail::reduction_options, Rest...>)                                    \
  SEGUE_REQUIRE(operation, "the value of empty_value(v) must suit the result's element type",                        \
                detail::option_values_suit<detail::reducers::sum_t<T>, Rest...>)

#define SEGUE_REQUIRE_GATHER_OPTION(operation, X, Options)                                             \
  SEGUE_REQUIRE(operation, "its only option is one of on_bad_index::error, ::fill(v) and ::unchecked", \
                detail::takes_options<detail::option::for_gathers, Options...>)                        \
  SEGUE_REQUIRE(operation, "the value of fill(v) must suit the element type",                          \
                detail::option_values_suit<detail::element_t<X>, Options...>)

#define SEGUE_REQUIRE_SCATTER_OPTION(operation, T, Options)                                                           \
  SEGUE_REQUIRE(operation,                                                                                            \
                "its options are, once each, on_bad_index::error, ::drop or ::unchecked, on_duplicate and any_order", \
                detail::takes_options<detail::scatter_options, Options...>)                                           \
  SEGUE_REQUIRE(operation, "strings cannot be summed, so on_duplicate must be ::last or ::error",                     \
                !detail::Text<T> || !detail::has_option<detail::option::sum_repeats, Options...>)

#define SEGUE_REQUIRE_SCAN(operation, Data, Ids, Rest)                                                                 \
  SEGUE_REQUIRE_DATA(operation, NumberOrBoolean, Data)                                                                 \
  SEGUE_REQUIRE_SORTED_IDS(operation, "data", Data, Ids, Rest)                                                         \
  SEGUE_REQUIRE(operation,                                                                                             \
                "n must be an integer or fixed<N>, and after it may come on_bad_index::error, ::drop or ::unchecked, " \
                "exclusive and any_order",                                                                             \
                detail::is_size_then_options<detail::scan_options, Rest...>)

#define SEGUE_REQUIRE_ORDER(operation, Concept, Data, Ids)                                                       \
  SEGUE_REQUIRE_OPERAND(operation, "data", Data)                                                                 \
  SEGUE_REQUIRE(operation, "data must have rank 1", detail::rank_of<Data> == 1)                                  \
  SEGUE_REQUIRE(operation, "data must have " SEGUE_ELEMENTS_##Concept, detail::Concept<detail::element_t<Data>>) \
  SEGUE_REQUIRE_IDS(operation, "data", Data, Ids)

#define SEGUE_REQUIRE_HISTOGRAM(X, Low, High, Rest)                                               \
  SEGUE_REQUIRE_OPERAND("histogram", "x", X)                                                      \
  SEGUE_REQUIRE_ELEMENT("histogram", "x", RealOrInteger, detail::element_t<X>)                    \
  SEGUE_REQUIRE("histogram", "low and high must be C++ numbers, and bins an integer or fixed<N>", \
                detail::RealOrInteger<Low>&& detail::RealOrInteger<High>&& detail::has_size<Rest...>)

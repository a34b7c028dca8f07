#pragma once

// `unsorted_segment_*(data, ids, n[, options...])`: as `segment_*`, for ids in any order. The shape of `ids` is any
// prefix of `data`'s.

#include <segue/ops/build.hpp>
#include <segue/ops/require_indexed.hpp>
#include <segue/ops/sizes.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class R>
inline constexpr bool has_unsorted_form =
    reducers::only_adds<R> || reducers::Is<R, reducers::Product> || reducers::picks_extreme<R>;

template <class R, class Data, class Ids, class... Rest>
auto unsorted_node(Name name, const R& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  require_prefix(name, "the shape of ids must be a prefix of data's", ids.extents(), data.extents());
  const auto extent = given_size(name, rest...);
  const op::ByUnsortedIds<bad_index_policy<BadIndex::error, Rest...>> by{extent, "ids"};
  return reduce_groups(name, reducer, merge_leading<Ids::rank>(data), Groups{merge_leading<Ids::rank>(ids), by, extent},
                       rest...);
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

#define SEGUE_UNSORTED_REDUCTION(operation, Reducer, Concept)                                           \
  using R = detail::reducers::Reducer<detail::element_t<Data>>;                                         \
  SEGUE_REQUIRE_OPERAND(operation, "data", Data)                                                        \
  SEGUE_REQUIRE_ELEMENT(operation, "data", Concept, detail::element_t<Data>)                            \
  SEGUE_REQUIRE_INDEX(operation, "ids", Ids)                                                            \
  SEGUE_REQUIRE(operation, "the shape of ids must be a prefix of data's",                               \
                detail::may_be_prefix<detail::shape_t<Ids>, detail::shape_t<Data>>())                   \
  SEGUE_REQUIRE(operation, "the result's rank must be at most 6",                                       \
                detail::rank_of<Data> - detail::rank_of<Ids> < detail::max_rank)                        \
  SEGUE_REQUIRE(operation, "n must follow ids, as an integer or fixed<N>", detail::has_size<Rest...>)   \
  SEGUE_REQUIRE_REDUCTION_OPTION(operation, R, Rest)                                                    \
  {                                                                                                     \
    return detail::unsorted_node(operation, R{}, detail::to_node(data), detail::to_node(ids), rest...); \
  }

// clang-format off
/// The sum of the rows with each id below `n`. An empty segment gives 0.
template <class Data, class Ids, class... Rest>
auto unsorted_segment_sum(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_UNSORTED_REDUCTION("unsorted_segment_sum", Sum, NumberOrBoolean)
}
/// The mean of the rows with each id below `n`. An empty segment gives 0.
template <class Data, class Ids, class... Rest>
auto unsorted_segment_mean(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_UNSORTED_REDUCTION("unsorted_segment_mean", Mean, Inexact)
}
/// The sum of the rows with each id below `n`, over the square root of their number. An empty segment gives 0.
template <class Data, class Ids, class... Rest>
auto unsorted_segment_sqrt_n(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_UNSORTED_REDUCTION("unsorted_segment_sqrt_n", SumOverRoot, Inexact)
}
/// The product of the rows with each id below `n`. An empty segment gives 1.
template <class Data, class Ids, class... Rest>
auto unsorted_segment_prod(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_UNSORTED_REDUCTION("unsorted_segment_prod", Product, NumberOrBoolean)
}
/// The largest of the rows with each id below `n`. An empty segment gives 0.
template <class Data, class Ids, class... Rest>
auto unsorted_segment_max(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_UNSORTED_REDUCTION("unsorted_segment_max", Max, Ordered)
}
/// The smallest of the rows with each id below `n`. An empty segment gives 0.
template <class Data, class Ids, class... Rest>
auto unsorted_segment_min(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_UNSORTED_REDUCTION("unsorted_segment_min", Min, Ordered)
}
// clang-format on

}  // namespace segue::inline SEGUE_TARGET

#pragma once

// `unsorted_segment_*(data, ids, n[, options...])`: as `segment_*`, for ids in any order. The shape of `ids` is any
// prefix of `data`'s.

#include <segue/ops/segment.hpp>

#include <segue/ops/reduction_rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

template <class R, class Data, class Ids, class... Rest>
auto unsorted_node(Name name, const R& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  require_prefix(name.operation, "the shape of ids must be a prefix of data's", ids.extents(), data.extents());
  const auto extent = given_size(name.operation, rest...);
  const op::ByUnsortedIds<bad_index_policy<BadIndex::error, Rest...>> by{extent, "ids"};
  return reduce_groups(name, reducer, merge_leading<Ids::rank>(data), Groups{merge_leading<Ids::rank>(ids), by, extent},
                       rest...);
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

#define SEGUE_UNSORTED_REDUCTION(function, tensorflow, Reducer, Concept)                                      \
  template <class Data, class Ids, class... Rest>                                                             \
  auto function(const Data& data, const Ids& ids, const Rest&... rest) {                                      \
    using R = detail::reducers::Reducer<detail::element_t<Data>>;                                             \
    SEGUE_OPERAND_RULE(#function, "data", Data)                                                               \
    SEGUE_ELEMENT_RULE(#function, "data", Concept, detail::element_t<Data>)                                   \
    SEGUE_INDEX_RULE(#function, "ids", Ids)                                                                   \
    SEGUE_RULE(#function, "the shape of ids must be a prefix of data's",                                      \
               detail::may_be_prefix<detail::shape_t<Ids>, detail::shape_t<Data>>())                          \
    SEGUE_RULE(#function, "the result's rank must be at most 6",                                              \
               detail::rank_of<Data> - detail::rank_of<Ids> < detail::max_rank)                               \
    SEGUE_RULE(#function, "n must follow ids, as an integer or fixed<N>", detail::has_size<Rest...>)          \
    SEGUE_REDUCTION_OPTION_RULES(#function, R, Rest)                                                          \
    {                                                                                                         \
      return detail::unsorted_node({#function, tensorflow}, R{}, detail::to_node(data), detail::to_node(ids), \
                                   rest...);                                                                  \
    }                                                                                                         \
  }

// clang-format off
SEGUE_UNSORTED_REDUCTION(unsorted_segment_sum,    "UnsortedSegmentSum",   Sum,         NumberOrBoolean)
SEGUE_UNSORTED_REDUCTION(unsorted_segment_mean,   "UnsortedSegmentMean",  Mean,        Inexact)
SEGUE_UNSORTED_REDUCTION(unsorted_segment_sqrt_n, "UnsortedSegmentSqrtN", SumOverRoot, Inexact)
SEGUE_UNSORTED_REDUCTION(unsorted_segment_prod,   "UnsortedSegmentProd",  Product,     NumberOrBoolean)
SEGUE_UNSORTED_REDUCTION(unsorted_segment_max,    "UnsortedSegmentMax",   Max,         Ordered)
SEGUE_UNSORTED_REDUCTION(unsorted_segment_min,    "UnsortedSegmentMin",   Min,         Ordered)
// clang-format on

#undef SEGUE_UNSORTED_REDUCTION

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>

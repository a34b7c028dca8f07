#pragma once

// `segment_*(data, ids[, n][, options...])` and `segment_*(data, plan[, options...])`: `out[s]` reduces the rows
// `data[i]` with `ids[i] == s`. The ids never decrease. Without `n`, it is the last id + 1.

#include <segue/ops/elementwise.hpp>
#include <segue/ops/gather.hpp>
#include <segue/run/omitted_size.hpp>

#include <segue/ops/reduction_rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

inline constexpr unsigned reduction_options = option::for_ids | option::empty_value | option::any_order;

/// Ids as a node, how they group their entries, and the extent that this gives the result.
template <class Ids, class By, class Extent>
struct Groups {
  Ids ids;
  By by;
  Extent extent;
};

template <class Ids, class By, class Extent>
Groups(Ids, By, Extent) -> Groups<Ids, By, Extent>;

template <class R, class Data, class Ids, class By, class Extent, class... Options>
auto reduce_groups(Name name, const R& reducer, const Data& data, const Groups<Ids, By, Extent>& groups,
                   const Options&... options) {
  const auto result_shape = replace_axes<0, 1>(data.shape(), shape(groups.extent));
  return reduce_node(name, with_options(name.operation, reducer, options...), groups.by, result_shape, data,
                     groups.ids);
}

template <class Custom, class T>
concept ReducerOf = requires(const Custom& custom, const T& value) {
  static_cast<T>(custom.identity());
  static_cast<T>(custom(value, value));
};

/// `entries` is the shape of the argument that has one row for each id.
template <class Ids, class... Rest>
auto sorted_groups(const char* operation, const char* rule, Extents entries, const Ids& ids, const Rest&... rest) {
  if constexpr (AnyPlan<Ids>) {
    require_prefix(operation, rule, ids.ids().extents(), entries);
    return Groups{ids.ids(), op::ByPlan{ids.segment_count()}, ids.segment_count()};
  } else {
    const auto& node = to_node(ids);
    require_prefix(operation, rule, node.extents(), entries);
    const auto [by, extent] = by_sorted_ids(AnyInstance{}, operation, node, rest...);
    return Groups{still_below<decltype(by)::policy, Rest...>(operation, "ids", node, extent), by, extent};
  }
}

inline constexpr const char* one_id_for_each_row = "ids must have one element for each row of data";

template <class R, class Data, class Ids, class... Rest>
auto segment_node(Name name, const R& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  auto groups = sorted_groups(name.operation, one_id_for_each_row, data.extents(), ids, rest...);
  return reduce_groups(name, reducer, data, groups, rest...);
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

#define SEGUE_SEGMENT_REDUCTION(function, tensorflow, Reducer, Concept)                               \
  template <class Data, class Ids, class... Rest>                                                     \
  auto function(const Data& data, const Ids& ids, const Rest&... rest) {                              \
    using R = detail::reducers::Reducer<detail::element_t<Data>>;                                     \
    SEGUE_DATA_RULES(#function, Concept, Data)                                                        \
    SEGUE_SORTED_IDS_RULES(#function, "data", Data, Ids, Rest)                                        \
    SEGUE_REDUCTION_OPTION_RULES(#function, R, Rest)                                                  \
    {                                                                                                 \
      return detail::segment_node({#function, tensorflow}, R{}, detail::to_node(data), ids, rest...); \
    }                                                                                                 \
  }

// clang-format off
SEGUE_SEGMENT_REDUCTION(segment_sum,       "SegmentSum",       Sum,         NumberOrBoolean)
SEGUE_SEGMENT_REDUCTION(segment_mean,      "SegmentMean",      Mean,        Inexact)
SEGUE_SEGMENT_REDUCTION(segment_sqrt_n,    "SegmentSqrtN",     SumOverRoot, Inexact)
SEGUE_SEGMENT_REDUCTION(segment_prod,      "SegmentProd",      Product,     NumberOrBoolean)
SEGUE_SEGMENT_REDUCTION(segment_max,       "SegmentMax",       Max,         Ordered)
SEGUE_SEGMENT_REDUCTION(segment_min,       "SegmentMin",       Min,         Ordered)
SEGUE_SEGMENT_REDUCTION(segment_argmax,    "SegmentArgMax",    ArgMax,      Ordered)
SEGUE_SEGMENT_REDUCTION(segment_argmin,    "SegmentArgMin",    ArgMin,      Ordered)
SEGUE_SEGMENT_REDUCTION(segment_logsumexp, "SegmentLogSumExp", LogSumExp,   Real)
SEGUE_SEGMENT_REDUCTION(segment_variance,  "SegmentVariance",  Variance,    Real)
SEGUE_SEGMENT_REDUCTION(segment_std,       "SegmentStd",       Deviation,   Real)
// clang-format on

#undef SEGUE_SEGMENT_REDUCTION

/// A user's associative and commutative reducer, with `identity()` and `operator()(a, b)`. An empty segment gives the
/// identity.
template <class Custom, class Data, class Ids, class... Rest>
auto segment_reduce(const Custom& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  using R = detail::reducers::User<detail::element_t<Data>, Custom>;
  SEGUE_DATA_RULES("segment_reduce", NumberOrBoolean, Data)
  SEGUE_RULE("segment_reduce", "reducer must have const members identity() and operator()(a, b) on data's element type",
             detail::ReducerOf<Custom, detail::element_t<Data>>)
  SEGUE_SORTED_IDS_RULES("segment_reduce", "data", Data, Ids, Rest)
  SEGUE_REDUCTION_OPTION_RULES("segment_reduce", R, Rest)
  {
    return detail::segment_node({"segment_reduce", "SegmentReduce"}, R{{}, reducer}, detail::to_node(data), ids,
                                rest...);
  }
}

/// The softmax within each segment, with `data`'s shape. Dropped entries, and a segment of only `-inf`, give 0.
template <class Data, class Ids, class... Rest>
auto segment_softmax(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_DATA_RULES("segment_softmax", Real, Data)
  SEGUE_SORTED_IDS_RULES("segment_softmax", "data", Data, Ids, Rest)
  SEGUE_RULE("segment_softmax",
             "n must be an integer or fixed<N>, and after it may come on_bad_index::error, ::drop or ::unchecked, and "
             "any_order",
             detail::is_size_then_options < detail::option::for_ids | detail::option::any_order, Rest... >)
  {
    const auto& node = detail::to_node(data);
    const auto result_shape = node.shape();
    auto groups = detail::sorted_groups("segment_softmax", detail::one_id_for_each_row, node.extents(), ids, rest...);
    return detail::make_node<detail::element_t<Data>>({"segment_softmax", "SegmentSoftmax"},
                                                      detail::op::Softmax<decltype(groups.by)>{{}, groups.by},
                                                      result_shape, node, groups.ids);
  }
}

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>

#pragma once

// `segment_*(data, ids[, n][, options...])` and `segment_*(data, plan[, options...])`: `out[s]` reduces the rows
// `data[i]` with `ids[i] == s`. The ids never decrease. Without `n`, it is the last id + 1.

#include <segue/ops/elementwise.hpp>
#include <segue/ops/gather.hpp>
#include <segue/ops/require_indexed.hpp>
#include <segue/ops/unsorted_segment.hpp>
#include <segue/run/omitted_size.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Custom, class T>
concept ReducerOf = requires(const Custom& custom, const T& value) {
  static_cast<T>(custom.identity());
  static_cast<T>(custom(value, value));
};

/// `entries` is the shape of the argument that has one row for each id.
template <class Ids, class... Rest>
auto sorted_groups(const char* operation, const char* wanted, Extents entries, const Ids& ids, const Rest&... rest) {
  if constexpr (AnyPlan<Ids>) {
    require_prefix(operation, wanted, ids.ids().extents(), entries);
    return Groups{ids.ids(), op::ByPlan{ids.segment_count()}, ids.segment_count()};
  } else {
    const auto& node = to_node(ids);
    require_prefix(operation, wanted, node.extents(), entries);
    const auto [by, extent] = by_sorted_ids(AnyInstance{}, operation, node, rest...);
    return Groups{still_below<decltype(by)::policy, Rest...>(operation, "ids", node, extent), by, extent};
  }
}

inline constexpr const char* one_id_for_each_row = "ids must have one element for each row of data";

template <class R, class Data, class Ids, class... Rest>
auto segment_node(Name name, const R& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  auto groups = sorted_groups(name, one_id_for_each_row, data.extents(), ids, rest...);
  if constexpr (!AnyPlan<Ids>) groups.by.has_unsorted_form = has_unsorted_form<R>;
  return reduce_groups(name, reducer, data, groups, rest...);
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

#define SEGUE_SEGMENT_REDUCTION(operation, Reducer, Concept)                                  \
  using Data = std::remove_cvref_t<decltype(data)>;                                           \
  using Ids = std::remove_cvref_t<decltype(ids)>;                                             \
  using R = detail::reducers::Reducer<detail::element_t<Data>>;                               \
  SEGUE_REQUIRE_DATA(operation, Concept, Data)                                                \
  SEGUE_REQUIRE_SORTED_IDS(operation, "data", Data, Ids, std::remove_cvref_t<decltype(rest)>) \
  SEGUE_REQUIRE_REDUCTION_OPTION(operation, R, std::remove_cvref_t<decltype(rest)>)           \
  {                                                                                           \
    return detail::segment_node(operation, R{}, detail::to_node(data), ids, rest...);         \
  }

// clang-format off
/// The sum of each segment's rows. An empty segment gives 0.
auto segment_sum(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_sum", Sum, NumberOrBoolean)
}
/// The mean of each segment's rows. An empty segment gives 0.
auto segment_mean(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_mean", Mean, Inexact)
}
/// The sum of each segment's rows, over the square root of their number. An empty segment gives 0.
auto segment_sqrt_n(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_sqrt_n", SumOverRoot, Inexact)
}
/// The product of each segment's rows. An empty segment gives 1.
auto segment_prod(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_prod", Product, NumberOrBoolean)
}
/// The largest of each segment's rows. An empty segment gives 0.
auto segment_max(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_max", Max, Ordered)
}
/// The smallest of each segment's rows. An empty segment gives 0.
auto segment_min(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_min", Min, Ordered)
}
/// The position of the first largest of each segment's rows. An empty segment gives -1.
auto segment_argmax(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_argmax", ArgMax, Ordered)
}
/// The position of the first smallest of each segment's rows. An empty segment gives -1.
auto segment_argmin(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_argmin", ArgMin, Ordered)
}
/// The logarithm of the sum of the exponentials of each segment's rows. An empty segment gives minus infinity.
auto segment_logsumexp(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_logsumexp", LogSumExp, Real)
}
/// The population variance of each segment's rows. An empty segment gives 0.
auto segment_variance(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_variance", Variance, Real)
}
/// The population standard deviation of each segment's rows. An empty segment gives 0.
auto segment_std(const auto& data, const auto& ids, const auto&... rest) {
  SEGUE_SEGMENT_REDUCTION("segment_std", Deviation, Real)
}
// clang-format on

/// A user's associative and commutative reducer, with `identity()` and `operator()(a, b)`. An empty segment gives the
/// identity.
template <class Custom, class Data, class Ids, class... Rest>
auto segment_reduce(const Custom& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  using R = detail::reducers::User<detail::element_t<Data>, Custom>;
  SEGUE_REQUIRE_DATA("segment_reduce", NumberOrBoolean, Data)
  SEGUE_REQUIRE("segment_reduce",
                "reducer must have const members identity() and operator()(a, b) on data's element type",
                detail::ReducerOf<Custom, detail::element_t<Data>>)
  SEGUE_REQUIRE_SORTED_IDS("segment_reduce", "data", Data, Ids, Rest)
  SEGUE_REQUIRE_REDUCTION_OPTION("segment_reduce", R, Rest)
  {
    return detail::segment_node("segment_reduce", R{{}, reducer}, detail::to_node(data), ids, rest...);
  }
}

/// The softmax within each segment, with `data`'s shape. Dropped entries, and a segment of only `-inf`, give 0.
template <class Data, class Ids, class... Rest>
auto segment_softmax(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_REQUIRE_DATA("segment_softmax", Real, Data)
  SEGUE_REQUIRE_SORTED_IDS("segment_softmax", "data", Data, Ids, Rest)
  SEGUE_REQUIRE(
      "segment_softmax",
      "n must be an integer or fixed<N>, and after it may come on_bad_index::error, ::drop or ::unchecked, and "
      "any_order",
      detail::is_size_then_options < detail::option::for_ids | detail::option::any_order, Rest... >)
  {
    const auto& node = detail::to_node(data);
    const auto result_shape = node.shape();
    auto groups = detail::sorted_groups("segment_softmax", detail::one_id_for_each_row, node.extents(), ids, rest...);
    return detail::make_node<detail::element_t<Data>>(
        "segment_softmax", detail::op::Softmax<decltype(groups.by)>{groups.by}, result_shape, node, groups.ids);
  }
}

}  // namespace segue::inline SEGUE_TARGET

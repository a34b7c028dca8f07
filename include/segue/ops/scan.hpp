#pragma once

// Running sums, and the same for a user's reducer. The result has the shape of the data.

#include <segue/ops/segment.hpp>

#include <segue/ops/reduction_rules.hpp>
#include <segue/ops/rules.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define SEGUE_SCAN_RULES(operation, Data, Ids, Rest)                                                                \
  SEGUE_DATA_RULES(operation, NumberOrBoolean, Data)                                                                \
  SEGUE_SORTED_IDS_RULES(operation, "data", Data, Ids, Rest)                                                        \
  SEGUE_RULE(operation,                                                                                             \
             "n must be an integer or fixed<N>, and after it may come on_bad_index::error, ::drop or ::unchecked, " \
             "exclusive and any_order",                                                                             \
             detail::is_size_then_options<detail::scan_options, Rest...>)
// NOLINTEND(bugprone-macro-parentheses)

namespace segue {
namespace detail::inline SEGUE_TARGET {

inline constexpr unsigned scan_options = option::for_ids | option::exclusive | option::any_order;

template <bool IsExclusive, class R, class By, class Data, class... Ids>
auto scan_node(Name name, const R& reducer, const By& by, const Data& data, const Ids&... ids) {
  return make_node<typename R::Result>(name, op::Scan<R, By>{{}, reducer, by, IsExclusive}, data.shape(), data, ids...);
}

template <class R, class Data, class Ids, class... Rest>
auto segment_scan_node(Name name, const R& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  const auto groups = sorted_groups(name.operation, one_id_for_each_row, data.extents(), ids, rest...);
  return scan_node<has_option<option::exclusive, Rest...>>(name, reducer, groups.by, data, groups.ids);
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// Each row of `data` plus the earlier ones of its segment, or with `exclusive` only those. Dropped entries give 0.
template <class Data, class Ids, class... Rest>
auto segment_cumsum(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_SCAN_RULES("segment_cumsum", Data, Ids, Rest) {
    return detail::segment_scan_node({"segment_cumsum", "SegmentCumsum"},
                                     detail::reducers::Sum<detail::element_t<Data>>{}, detail::to_node(data), ids,
                                     rest...);
  }
}

/// The same for a user's reducer, with `identity()` and `operator()(earlier, later)`. It need only be associative.
template <class Custom, class Data, class Ids, class... Rest>
auto segment_scan(const Custom& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_SCAN_RULES("segment_scan", Data, Ids, Rest)
  SEGUE_RULE("segment_scan", "reducer must have const members identity() and operator()(a, b) on data's element type",
             detail::ReducerOf<Custom, detail::element_t<Data>>)
  {
    return detail::segment_scan_node({"segment_scan", "SegmentScan"},
                                     detail::reducers::User<detail::element_t<Data>, Custom>{{}, reducer},
                                     detail::to_node(data), ids, rest...);
  }
}

/// Each element plus those before it along `Axis`, or with `exclusive` only those.
template <int Axis = 0, class E, class... Options>
auto cumsum(const E& e, const Options&... /*options*/) {
  SEGUE_OPERAND_RULE("cumsum", "e", E)
  SEGUE_ELEMENT_RULE("cumsum", "e", NumberOrBoolean, detail::element_t<E>)
  SEGUE_RULE("cumsum", "Axis must be an axis of e", detail::is_axis(Axis, detail::rank_of<E>))
  SEGUE_RULE("cumsum", "its only option is exclusive", detail::takes_options<detail::option::exclusive, Options...>)
  {
    return detail::scan_node<(sizeof...(Options) > 0)>(
        {"cumsum", "Cumsum"}, detail::reducers::Sum<detail::element_t<E>>{},
        detail::op::AlongAxis<detail::absolute_axis(Axis, detail::rank_of<E>)>{}, detail::to_node(e));
  }
}

}  // namespace SEGUE_TARGET
}  // namespace segue

#undef SEGUE_SCAN_RULES
#include <segue/ops/end_rules.hpp>

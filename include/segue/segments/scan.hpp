#pragma once

// Running sums, and the same for a user's reducer. The result has the shape of the data.

#include <segue/ops/require_indexed.hpp>
#include <segue/segments/segment.hpp>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr unsigned scan_options = option::for_ids | option::exclusive | option::any_order;

template <bool IsExclusive, class R, class By, class Data, class... Ids>
auto scan_node(Name name, const R& reducer, const By& by, const Data& data, const Ids&... ids) {
  return make_node<typename R::Result>(name, op::Scan<R, By>{reducer, by, IsExclusive}, data.shape(), data, ids...);
}

template <class R, class Data, class Ids, class... Rest>
auto segment_scan_node(Name name, const R& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  const auto groups = sorted_groups(name, one_id_for_each_row, data.extents(), ids, rest...);
  return scan_node<has_option<option::exclusive, Rest...>>(name, reducer, groups.by, data, groups.ids);
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// Each row of `data` plus the earlier ones of its segment, or with `exclusive` only those. Dropped entries give 0.
template <class Data, class Ids, class... Rest>
auto segment_cumsum(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_REQUIRE_SCAN("segment_cumsum", Data, Ids, Rest)
  {
    return detail::segment_scan_node("segment_cumsum", detail::reducers::Sum<detail::element_t<Data>>{},
                                     detail::to_node(data), ids, rest...);
  }
}

/// The same for a user's reducer, with `identity()` and `operator()(earlier, later)`. It need only be associative.
template <class Custom, class Data, class Ids, class... Rest>
auto segment_scan(const Custom& reducer, const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_REQUIRE_SCAN("segment_scan", Data, Ids, Rest)
  SEGUE_REQUIRE("segment_scan",
                "reducer must have const members identity() and operator()(a, b) on data's element type",
                detail::ReducerOf<Custom, detail::element_t<Data>>)
  {
    return detail::segment_scan_node("segment_scan",
                                     detail::reducers::User<detail::element_t<Data>, Custom>{{}, reducer},
                                     detail::to_node(data), ids, rest...);
  }
}

/// Each element plus those before it along `Axis`, or with `exclusive` only those.
template <int Axis = 0, class E, class... Options>
auto cumsum(const E& e, const Options&... /*options*/) {
  SEGUE_REQUIRE_OPERAND("cumsum", "e", E)
  SEGUE_REQUIRE_ELEMENT("cumsum", "e", NumberOrBoolean, detail::element_t<E>)
  SEGUE_REQUIRE("cumsum", "Axis must be an axis of e", detail::is_axis(Axis, detail::rank_of<E>))
  SEGUE_REQUIRE("cumsum", "its only option is exclusive", detail::takes_options<detail::option::exclusive, Options...>)
  {
    return detail::scan_node<(sizeof...(Options) > 0)>(
        "cumsum", detail::reducers::Sum<detail::element_t<E>>{},
        detail::op::AlongAxis<detail::absolute_axis(Axis, detail::rank_of<E>)>{}, detail::to_node(e));
  }
}

}  // namespace segue::inline SEGUE_TARGET

#undef SEGUE_REQUIRE_SCAN

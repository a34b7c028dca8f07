#pragma once

// Sorts and selections. Equal values keep their order of appearance, -0 equals 0, and NaN counts as the largest.

#include <boost/hana/front.hpp>
#include <segue/functions/order.hpp>
#include <segue/ops/math.hpp>
#include <segue/ops/operators.hpp>
#include <segue/ops/require_indexed.hpp>
#include <segue/ops/shaping.hpp>
#include <segue/run/plans.hpp>
#include <segue/segments/segment.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Whether these are `n`, unless there is a plan, then a number, which may have to be whole, and options of `Mask`.
template <class Ids, unsigned Mask, bool IsWhole, class... Rest>
inline constexpr bool has_argument = false;
template <AnyPlan Ids, unsigned Mask, bool IsWhole, class Argument, class... Options>
inline constexpr bool has_argument<Ids, Mask, IsWhole, Argument, Options...> =
    (IsWhole ? Size<Argument> : RealOrInteger<Argument>) && takes_options<Mask, Options...>;
template <Operand Ids, unsigned Mask, bool IsWhole, Size N, class... Rest>
inline constexpr bool has_argument<Ids, Mask, IsWhole, N, Rest...> = has_argument<Segments<>, Mask, IsWhole, Rest...>;

/// That argument.
template <class Ids, class First, class... Rest>
auto argument_after(const Ids& /*ids*/, [[maybe_unused]] const First& first, [[maybe_unused]] const Rest&... rest) {
  if constexpr (AnyPlan<Ids>) {
    return first;
  } else {
    return hana::front(hana::make_tuple(rest...));
  }
}

template <class S, class Data, class Groups>
auto choose_node(Name name, const Choice& choice, const S& shape, const Data& data, const Groups& groups) {
  return make_node<index_t>(name, op::Choose<decltype(groups.by)>{groups.by, choice}, shape, data, groups.ids);
}

template <class Data, class Ids, class... Rest>
auto argsort_node(Name name, const Data& data, const Ids& ids, const Rest&... rest) {
  const auto groups = sorted_groups(name, one_id_for_each_row, data.extents(), ids, rest...);
  const auto kept = [&] {
    if constexpr (AnyPlan<Ids>) {
      return ids.order().shape();
    } else if constexpr (has_option<option::drop, Rest...>) {
      // The result's length depends on the ids, so they are read now.
      const auto& node = to_node(ids);
      const ProfilingRegion region(name);
      return segments_by(reader_of<node_t<Ids>>(name), name, groups.by, node).order().shape();
    } else {
      return data.shape();
    }
  }();
  return choose_node(name, {Choice::Kind::all, kept[0]}, kept, data, groups);
}

/// The stage finds the two entries round each quantile, and gathers bring their values, and with them the gradient.
template <class Data, class Groups>
auto quantile_node(Name name, const Data& data, const Groups& groups, double q, const element_t<Data>& empty) {
  using T = compute_t<element_t<Data>>;
  if (!is_finite(q) || q < 0 || q > 1) throw_error(name, "q must be from 0 to 1, but is " + to_text(q));
  const auto chosen = choose_node(name, {Choice::Kind::quantile, 0, q}, shape(groups.extent, fixed<3>), data, groups);
  const auto value = [&](int side) {
    return cast_unless_same<T>(rows_node<BadIndex::skip>(name, "ids", data, select<1>(chosen, side), empty));
  };
  const auto rank = q * cast<double>(select<1>(chosen, 2) - 1);
  const auto result = apply_node<T>(name, fn::Between{}, value(0), value(1), cast_unless_same<T>(rank - floor(rank)));
  return renamed(name, cast_unless_same<element_t<Data>>(result));
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// The positions of the elements of `e`, by ascending value.
template <class E>
auto argsort(const E& e) {
  SEGUE_REQUIRE_OPERAND("argsort", "e", E)
  SEGUE_REQUIRE("argsort", "e must have rank 1", detail::rank_of<E> == 1)
  SEGUE_REQUIRE_ELEMENT("argsort", "e", Ordered, detail::element_t<E>)
  {
    const auto& node = detail::to_node(e);
    const detail::op::Choose<detail::op::AlongAxis<0>> all{{}, {detail::Choice::Kind::all, node.size()}};
    return detail::make_node<index_t>("argsort", all, node.shape(), node);
  }
}

/// The positions of the kept entries, by segment and then by ascending value.
template <class Data, class Ids, class... Rest>
auto segment_argsort(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_REQUIRE_ORDER("segment_argsort", Ordered, Data, Ids)
  SEGUE_REQUIRE("segment_argsort",
                "after ids may come n, and then on_bad_index::error, ::drop or ::unchecked; a plan takes no n",
                detail::is_size_then_options<detail::option::for_ids, Rest...> &&
                    !(detail::AnyPlan<Ids> && detail::has_size<Rest...>))
  {
    return detail::argsort_node("segment_argsort", detail::to_node(data), ids, rest...);
  }
}

/// `(data, ids, n, k)` or `(data, plan, k)`: the positions of each segment's `k` largest, largest first, as `[n, k]`. A
/// segment with fewer entries is padded with -1.
template <class Data, class Ids, class... Rest>
auto segment_argtopk(const Data& data, const Ids& ids, const Rest&... rest) {
  SEGUE_REQUIRE_ORDER("segment_argtopk", Ordered, Data, Ids)
  SEGUE_REQUIRE(
      "segment_argtopk",
      "it takes (data, ids, n, k) or (data, plan, k) with an integer k, and then may come on_bad_index::error, "
      "::drop or ::unchecked",
      detail::has_argument<Ids, detail::option::for_ids, true, Rest...>)
  {
    constexpr detail::Name name = "segment_argtopk";
    const auto& node = detail::to_node(data);
    const auto k = detail::to_extent(name, detail::argument_after(ids, rest...));
    const auto groups = detail::sorted_groups(name, detail::one_id_for_each_row, node.extents(), ids, rest...);
    return detail::choose_node(name, {detail::Choice::Kind::top, k}, shape(groups.extent, k), node, groups);
  }
}

/// `(data, ids, n, q)` or `(data, plan, q)`: each segment's quantile, with NumPy's linear interpolation. A segment with
/// a NaN gives NaN.
template <class Data, class Ids, class... Rest>
auto segment_quantile(const Data& data, const Ids& ids, const Rest&... rest) {
  constexpr unsigned options = detail::option::for_ids | detail::option::empty_value;
  SEGUE_REQUIRE_ORDER("segment_quantile", Real, Data, Ids)
  SEGUE_REQUIRE("segment_quantile",
                "it takes (data, ids, n, q) or (data, plan, q) with a number q, and then may come on_bad_index::error, "
                "::drop or ::unchecked, and empty_value(v)",
                detail::has_argument<Ids, options, false, Rest...>)
  SEGUE_REQUIRE("segment_quantile", "the value of empty_value(v) must suit the result's element type",
                detail::option_values_suit<detail::element_t<Data>, Rest...>)
  {
    constexpr detail::Name name = "segment_quantile";
    const auto& node = detail::to_node(data);
    return detail::quantile_node(
        name, node, detail::sorted_groups(name, detail::one_id_for_each_row, node.extents(), ids, rest...),
        detail::adopt<double>(name, detail::argument_after(ids, rest...)),
        detail::option_value<detail::option::empty_value>(name, detail::element_t<Data>{}, rest...));
  }
}

}  // namespace segue::inline SEGUE_TARGET

#undef SEGUE_REQUIRE_ORDER
